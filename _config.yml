title: "isrlib: a companion to ISR"
author: the isrlib contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "_build", "**.ipynb_checkpoints"]

execute:
  execute_notebooks: "off" # papermill runs them

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [dollarmath, colon_fence]

launch_buttons:
  binderhub_url: ""

html:
  extra_footer: An independent companion, not by the paper's authors.

sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc, sphinx.ext.napoleon, isrlib.book.runner.sphinx_setup]
  config:
    bibtex_reference_style: author_year
    html_static_path: [book/_static]
    html_css_files: [outputs.css]
    autodoc_mock_imports: [torch]
    autodoc_typehints: none
    autodoc_member_order: bysource
    copybutton_exclude: ".linenos, .gp, .go" # an example's >>> and what it prints
    default_role: literal
    myst_heading_anchors: 3
    napoleon_use_ivar: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
