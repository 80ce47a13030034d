# shellcheck shell=bash
# What the packaging scripts share. They source it from the root of the repository.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shellcheck disable=SC2034 # The scripts read it.
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)

# Puts maturin, wheel and their Python first on PATH.
use_python_tools() {
    local tools=$PWD/target/packaging
    [ -d "$tools" ] || python3 -m venv "$tools"
    PATH=$tools/bin:$tools/Scripts:$PATH
    if ! cmp -s scripts/packaging/requirements.txt "$tools/installed"; then
        python -m pip install --quiet --requirement scripts/packaging/requirements.txt
        cp scripts/packaging/requirements.txt "$tools/installed"
    fi
}

# npm_pack FOLDER OUT: packs the folder, with the licences and the version.
npm_pack() {
    cp LICENSE-* "$1"
    local fields=("version=$version") repository out
    repository=$(sed -n 's/^repository = "\(.*\)"$/\1/p' Cargo.toml)
    if [ -n "$repository" ]; then fields+=("repository=$repository"); fi
    out=$(cd "$2" && pwd)
    (cd "$1" && npm pkg set "${fields[@]}" && npm pack --ignore-scripts --loglevel=error --pack-destination "$out")
}
