# From this folder: micromamba create -f environment.yml (or: conda env create)
# On Linux, add bubblewrap to isolate student code: micromamba install -c conda-forge bubblewrap
name: letterpuzzels
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyterlab>=4.4
  - nbgrader>=0.9.5,<0.10
  - matplotlib-base>=3.8
  - pytest
  - nbval
  - beautifulsoup4
  - filelock>=3.12
  - psutil
  - python-tzdata
  - pip
  - pip:
      - --editable .
