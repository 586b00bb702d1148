# Shared by run and test: installs uv and Qt's system libraries where they are missing.
root=$(cd "$(dirname "$0")/.." && pwd)
as_root=$([ "$(id -u)" = 0 ] || echo sudo)

apt_install() {
    echo "Installing with apt: $*" >&2
    $as_root apt-get update -qq >&2 || true
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# On Debian and its relatives: install those of the named packages that are missing.
require_packages() {
    command -v apt-get >/dev/null || return 0
    missing=
    for package in "$@"; do
        # Newer releases have renamed some libraries with the ending t64.
        dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -z "$missing" ] || apt_install $missing
}

require_qt() {
    require_packages libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 \
        libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 \
        libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1 fonts-dejavu-core
}

PATH="$PATH:$root/.tools/bin"
if ! uv --version >/dev/null 2>&1; then
    echo "Installing uv into $root/.tools" >&2
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ca-certificates
    python3 -m venv "$root/.tools"
    "$root/.tools/bin/pip" install -q uv >&2
    PATH="$root/.tools/bin:$PATH"
fi
