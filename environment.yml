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
  - matplotlib-base>=3.9
  - pytest
  - nbval
  - alembic>=1.13
  - babel>=2.17
  - beautifulsoup4>=4.13.4
  - click>=8.2
  - cloudpickle>=3.0
  - filelock>=3.13
  - ipykernel>=6.29
  - ipython>=8.20
  - jinja2>=3.1
  - jupyter_client>=8.6
  - jupyter_core>=5.7
  - markupsafe>=2.1.3
  - nbclient>=0.10
  - nbconvert>=7.16.6
  - nbformat>=5.10.4
  - pillow>=10.2
  - psutil>=5.9.8
  - pygments>=2.17
  - python-dateutil>=2.9
  - sqlalchemy>=2.0.25
  - tqdm>=4.66
  - traitlets>=5.14
  - python-tzdata>=2024.1
  - pip
  - pip:
      - --editable .
