#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
cd "$(dirname "$0")"
root=${PWD%/*}
umask 022

# Gradescope's harness runs on the image's own Python, so uv puts ours beside it.
python3 -m venv ../installer || {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv libseccomp2
    python3 -m venv --clear ../installer
}
../installer/bin/python -m pip install uv
export UV_PYTHON_INSTALL_DIR="$root/python"
version=$(cat python-version)
../installer/bin/uv python find --system "$version" 2>/dev/null ||
    ../installer/bin/uv python install --compile-bytecode --no-bin "$version"
../installer/bin/uv venv --python "$version" ../venv
../installer/bin/uv pip install --python ../venv --requirements requirements.txt
# A task that cannot be graded here should fail now, not on a student's submission.
NUMBA_CPU_NAME=generic "$root/venv/bin/python" -I -m rlbench.course.gradescope.run rehearse ..
