# Python comes from conda-forge; everything else comes from the lock file that ./run uses too.
name: bagstudy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.lock
      - -e .
