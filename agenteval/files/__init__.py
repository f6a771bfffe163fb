"""Reading and writing: settings, bundled data, templates, text, Markdown, YAML, git, processes."""
