"""The pages: views, templates, styles and scripts."""
