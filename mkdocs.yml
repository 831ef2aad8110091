site_name: steadypca
site_description: PCA that does not change when the sample does
site_dir: build/site
use_directory_urls: false
strict: true
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - switching.md
  - examples.md
  - Fitting:
      - default-estimator.md
      - estimators.md
      - cuts.md
      - missing-and-weights.md
      - outliers.md
      - curves.md
      - kernels.md
  - Trusting:
      - error-bars.md
      - certificates.md
      - theory.md
      - plots.md
  - Files:
      - command-line.md
      - files.md
      - model-files.md
  - Scale:
      - large-data.md
      - sparse-and-wide.md
      - streams.md
      - gpu.md
      - speed.md
  - Reference:
      - api.md
      - architecture.md
