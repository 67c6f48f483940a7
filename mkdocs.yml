site_name: Obverse
site_description: Learn the objective weights behind observed decisions.
site_dir: build/site
use_directory_urls: false  # So that the pages also open straight from the disk.
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/hooks.py]
watch: [README.md, CHANGELOG.md, src]

theme:
  name: material
  font: false  # Nothing comes from the network.
  features: [content.code.copy, navigation.sections, navigation.footer, toc.follow]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }

# An entry is a pattern, and a page goes to the first that matches it. See docs/hooks.py.
nav:
  - Start: [index.md, tutorial.md, hospital.md, cli.md, python.md]
  - Your model: [tools/index.md, tools/*, solvers.md, problems.md, tables.md, real-plans.md]
  - Your fit: [verdicts.md, big-plans.md, estimates.md, certainty.md, report.md, long-fits.md, sklearn.md]
  - In service: [online.md, bandits.md, gittins.md, linear-bandits.md]
  - Discrete structures: [m-concave.md, intersection.md, games.md, scheduling.md, discrete.md]
  - Reference: [reference.md, formats.md, fit-file.md, benchmarks.md, contributing.md, changelog.md]
  - Background: [methods.md, theory.md, mcmc.md, descent.md, paper.md]
  - More: ["*"]

validation:
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
