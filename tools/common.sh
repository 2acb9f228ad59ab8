# shellcheck shell=bash
# What the project's scripts share. Source it.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/neartie
# shellcheck disable=SC2034 # The scripts that source this use it.
avx2_llama=$cache/llama-avx2
# shellcheck disable=SC2034 # The scripts that source this use it.
jobs=${NEARTIE_JOBS:-$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)}

say() { printf '%s\n' "$@" >&2; }

# Status 2 is Neartie's "error"; 1 would read as "differs".
fail() {
    say "$@"
    exit 2
}

# Each prints an absolute path if the thing is here already, and downloads nothing. The user's own comes first.
find_llama_server() {
    local found
    if [[ -n ${NEARTIE_LLAMA_SERVER:-} ]]; then
        found=$(type -P "$NEARTIE_LLAMA_SERVER") ||
            fail "NEARTIE_LLAMA_SERVER is $NEARTIE_LLAMA_SERVER, which is not a program. Correct it, or unset it."
    else
        found=$(type -P llama-server || type -P "$cache/llama/bin/llama-server") || return 0
    fi
    realpath --no-symlinks "$found"
}

find_model() {
    if [[ -n ${NEARTIE_MODEL:-} ]]; then
        [[ -f $NEARTIE_MODEL ]] || fail "NEARTIE_MODEL is $NEARTIE_MODEL, which is not a file. Correct it, or unset it."
        realpath --no-symlinks "$NEARTIE_MODEL"
    elif [[ -f $cache/models/smollm2-135m-q8_0.gguf ]]; then
        echo "$cache/models/smollm2-135m-q8_0.gguf"
    fi
}

# Holds the lock NAME until unlock or the script's end, so that two runs do not fetch into one place.
lock() {
    mkdir -p "$cache" || fail "Cannot make $cache. Set XDG_CACHE_HOME to a writable folder."
    exec {lock_descriptor}>"$cache/$1.lock"
    flock "$lock_descriptor"
}

unlock() { exec {lock_descriptor}>&-; }

# Makes $cache/venv/NAME hold tools/requirements-NAME.txt. The stamp is written last, so a cut install is done again.
make_venv() {
    local venv=$cache/venv/$1 requirements=$root/tools/requirements-$1.txt
    if [[ -x $venv/bin/python ]] && cmp -s "$requirements" "$venv/installed.txt"; then
        return
    fi
    say "Installing the Python packages of ${requirements#"$root"/} into $venv."
    python3 -m venv --clear "$venv" >&2 ||
        fail "Cannot make a Python environment. Install Python 3.11 or later with venv (Debian: python3-venv)."
    "$venv/bin/pip" install --quiet --requirement "$requirements" >&2 ||
        fail "pip could not install them. Check the network, and run this again."
    cp "$requirements" "$venv/installed.txt"
}

# from_conda FOLDER PACKAGE...
# Each folder's stamp is written last, so a cut install is done again.
from_conda() {
    local prefix=$cache/$1
    [[ ! -e $prefix/.whole ]] || return 0
    type -P micromamba >/dev/null || fail "These tests fetch their engines with micromamba. Install it, and run this again."
    say "Fetching ${*:2} from conda-forge into $prefix."
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >&2 ||
        fail "micromamba could not fetch ${*:2}. Check the network, and run this again."
    touch "$prefix/.whole"
}
