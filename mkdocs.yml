site_name: diarize
site_description: Tell who wrote which part of a text.
strict: true
# The built site then opens from a folder, with no server.
use_directory_urls: false

theme:
  name: readthedocs
  # It would be fetched from another site.
  highlightjs: false

nav:
  - index.md
  - tutorial.md
  - For teachers and editors:
      - teachers.md
      - serve.md
      - books.md
      - archives.md
  - For programmers:
      - library.md
      - crossdoc.md
  - For researchers:
      - researchers.md
      - methods.md
      - forum.md
      - neural.md
      - stanza.md
  - Reference:
      - api.md
      - commands.md
      - files.md
      - set-aside.md
      - models.md
      - figures.md
      - how-it-works.md
  - contributing.md

exclude_docs: |
  *.py
  __pycache__/

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

hooks:
  - docs/site_hooks.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            members_order: source
            docstring_section_style: list
