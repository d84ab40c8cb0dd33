site_name: rummy500
site_description: Rummy 500 for reinforcement learning
site_dir: build/site
strict: true
hooks: [docs/repository_pages.py]
exclude_docs: "*.py"

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - Use an environment: environments.md
      - Write an agent: agents.md
      - Compile a bot: compiled.md
      - Search: search.md
      - Play with a language model: language-models.md
      - Train a language model: puzzles.md
      - Make an agent file: agent-files.md
      - Train an agent: training.md
      - From runs to a paper: papers.md
      - Run a league: league.md
      - On a GPU: gpu.md
      - Customise training: custom-training.md
      - Measure exploitability: ground-truth.md
      - Compare agents: arena.md
      - Run a contest: contests.md
      - Get advice and reviews: review.md
      - Record and replay games: records.md
      - Play and watch: play.md
      - Use Ray and other trainers: ray.md
      - Use OpenSpiel: open-spiel.md
  - Reference:
      - Glossary: glossary.md
      - The command line: commands.md
      - Rules: rules.md
      - Actions and observations: encoding.md
      - The shipped networks: champion.md
      - Methods: methods.md
      - Performance: performance.md
      - Python API:
          - reference.md
          - api/game.md
          - api/sim.md
          - api/records.md
          - api/inputs.md
          - api/compiled.md
          - api/agents.md
          - api/search.md
          - api/arena.md
          - api/training.md
          - api/open-spiel.md
  - Project:
      - Architecture: architecture.md
      - Contributing: CONTRIBUTING.md
      - Changelog: CHANGELOG.md

theme:
  name: material
  font: false  # no request to a font server
  palette:
    primary: teal
  features:
    - content.code.copy
    - navigation.footer
    - navigation.indexes
    - navigation.sections
    - search.highlight

extra:
  polyfills:  # scripts that run before the theme's own
    - js/iframe-worker.js  # without one of this name, `offline` loads it from unpkg.com
    - js/search-flags.js

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search:
      separator: '[\s\-.]+'  # so that `Game.from_position` and `--until-decided` are found by their words
  - offline  # so that the built pages open, and can be searched, from the disk
  - cyclopts  # before mkdocstrings, which would claim its ::: blocks
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, train, app]
          options:
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: true
            show_symbol_type_toc: true
            signature_crossrefs: true
