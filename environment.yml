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
  - alembic
  - beautifulsoup4
  - click>=8.2
  - filelock>=3.12
  - ipython
  - jinja2
  - jupyter_core
  - markupsafe
  - nbformat
  - psutil
  - pygments
  - python-dateutil
  - python-tzdata
  - sqlalchemy
  - tqdm
  - traitlets
  - pip
  - pip:
      - --editable .
