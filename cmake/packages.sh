# shellcheck shell=bash disable=SC2034
# The distribution's packages that each step needs, and how they are installed. For bootstrap and .ci/run.

# Aravis's pkg-config file names libusb, which its package does not depend on.
build_packages=(
    g++ cmake ninja-build pkgconf
    qt6-base-dev libqt6opengl6-dev libqcustomplot-dev libegl-dev libglx-dev libxkbcommon-dev
    libopencv-core-dev libopencv-imgproc-dev libopencv-imgcodecs-dev libopencv-videoio-dev
    ocl-icd-opencl-dev opencl-clhpp-headers
    libtiff-dev libpng-dev libjpeg-dev libcairo2-dev libpango1.0-dev
    libspdlog-dev libfmt-dev libaravis-dev libusb-1.0-0-dev libcli11-dev nlohmann-json3-dev
    libglib2.0-dev libzip-dev libpugixml-dev libgstreamer1.0-dev libavformat-dev libavcodec-dev libswscale-dev
    libhdf5-dev liblzf-dev libdcmtk-dev libopenjp2-7-dev libcsv-dev liblo-dev
)
run_packages=(pocl-opencl-icd qt6-qpa-plugins qt6-wayland gstreamer1.0-plugins-base gstreamer1.0-plugins-good)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev xvfb xauth dbus-daemon libgl1-mesa-dri fonts-dejavu-core
               python3-venv git poppler-utils)
deb_packages=(dpkg-dev file)

is_supported_system() (
    [[ -r /etc/os-release ]] || exit 1
    # shellcheck disable=SC1091
    source /etc/os-release
    local version=${VERSION_ID:-999}  # Debian's testing and unstable have none.
    case ${ID:-} in
        debian) ((${version%%.*} >= 12)) ;;
        ubuntu) ((${version%%.*} >= 24)) ;;
        *) [[ ${UBUNTU_CODENAME:-} == noble ]] ;;
    esac
)

is_installed() {
    # After Debian 12 this package is part of qt6-base-dev.
    if [[ $1 == libqt6opengl6-dev ]]; then
        compgen -G '/usr/lib/*/cmake/Qt6OpenGL' >/dev/null
    else
        [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
    fi
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the given packages that are missing. On other systems it lists them and goes on.
install_packages() {
    local package missing=()
    if ! is_supported_system; then
        echo "Packages are installed only on Debian 12 or later and Ubuntu 24.04 or later."
        echo "This step needs your system's equivalents of these, and goes on in case they are there:"
        echo "$*" | fold -s -w 100 | sed 's/^/    /'
        return
    fi
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
        return 1
    fi

    echo "Installing: ${missing[*]}"
    # One unreachable repository of the user's own should not stop an installation from the others.
    as_root apt-get update -qq || true
    for package in "${!missing[@]}"; do
        if [[ ${missing[package]} == libqt6opengl6-dev && -z $(apt-cache madison libqt6opengl6-dev) ]]; then
            missing[package]=qt6-base-dev
        fi
    done
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${missing[@]}" </dev/null
} >&2

# install_python_packages ROOT makes ROOT/.cache/python, an environment with what the Python tests need.
install_python_packages() {
    local wanted=$1/tests/python/requirements.txt environment=$1/.cache/python
    if cmp --silent "$wanted" "$environment/installed.txt" && "$environment/bin/python" -c 'import pytest'; then
        return
    fi
    echo "Installing the Python tests' packages in $environment"
    /usr/bin/python3 -m venv --clear "$environment" &&
        "$environment/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted" &&
        cp "$wanted" "$environment/installed.txt"
} >&2
