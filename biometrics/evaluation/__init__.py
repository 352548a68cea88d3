"""How often recognition is wrong: labelled data, protocols, figures and reports."""
