"""The HTML that the console and the report share: templates, styles, and the geometry of their charts."""
