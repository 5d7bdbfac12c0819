name: Package

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux build runs only where glibc is as new as the builder's, so this is the oldest runner.
          - { system: linux, runner: ubuntu-22.04, built: Farwatch }
          - { system: windows, runner: windows-latest, built: Farwatch }
          - { system: macos, runner: macos-latest, built: Farwatch.app }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      BUILT: ${{ matrix.built }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Install the system's tools, Qt's libraries and the CPU build of PyTorch
        if: matrix.system == 'linux'
        run: |
          sudo apt-get update
          python -c "from app.launch import missing_packages; print(*missing_packages(with_screen=True))" |
            xargs sudo apt-get install --yes --no-install-recommends binutils xauth xvfb
          # pip's default on Linux is a CUDA build of several gigabytes, which build.spec refuses.
          pipx run uv pip install --system --no-deps --torch-backend cpu "$(grep -o 'torch==[0-9.]*' pyproject.toml)"

      - run: pip install ".[train,package]"
      - run: pyinstaller --noconfirm build.spec

      - name: Try it, with the demo
        if: matrix.system == 'linux'
        run: xvfb-run --auto-servernum --server-args "-screen 0 1366x768x24" python -m shipping.smoke "dist/$BUILT"
      - name: Try it
        if: matrix.system != 'linux'
        run: python -m shipping.smoke "dist/$BUILT"

      # An artifact keeps neither links nor permissions, so it is given an archive that does.
      - name: Archive
        if: matrix.system != 'windows'
        run: tar -czf Farwatch.tar.gz -C dist "$BUILT"
      - uses: actions/upload-artifact@v4
        with:
          name: Farwatch-${{ matrix.system }}
          path: ${{ matrix.system == 'windows' && 'dist' || 'Farwatch.tar.gz' }}
          if-no-files-found: error
