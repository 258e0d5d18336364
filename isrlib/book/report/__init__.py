"""Tables, figures and result files, and the paper's published figures."""
