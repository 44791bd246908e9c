# shellcheck shell=bash
# The environment of go and the linters. Scripts that run Meson or make take common.sh alone: flags that
# were added twice would have Go compile everything again.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
deps=$PWD/.deps # programs and headers that set-up fetches
export PATH=$PATH:/usr/local/go/bin:$deps/lint/bin:$deps/ptxas/bin:$deps/ruff/bin:$deps/page/bin
export recent_gstreamer=1.28 # of conda-forge, which the tests run on besides the system's

# Position-independent code is what the plugin needs. Asking for it everywhere lets the plugin, the
# tool, the tests and the linters share one compilation of go-gst, which takes minutes.
export GOFLAGS="-buildmode=pie -buildvcs=false ${GOFLAGS:-}"

# cuda_version FOLDER prints the CUDA_VERSION of the cuda.h there.
cuda_version() { sed -n 's/^#define CUDA_VERSION \([0-9]*\).*/\1/p' "$1/cuda.h" 2>/dev/null || true; }

# cuda_include prints the folder that holds the cuda.h of CUDA 12 or 13, or fails.
cuda_include() {
  local folder
  for folder in ${CUDA_PATH:+"$CUDA_PATH"/include "$CUDA_PATH"/targets/*/include} \
    {/usr/local/cuda,/opt/cuda,/usr}/include \
    ${CONDA_PREFIX:+"$CONDA_PREFIX"/targets/*/include} "$deps"/cuda/targets/*/include; do
    if [[ $(cuda_version "$folder") == 1[23]??? ]]; then
      echo "$folder"
      return
    fi
  done
  return 1
}

# CUDA is built in where its header is found, unless MGVISION_CUDA is "disabled".
if [[ ${MGVISION_CUDA:-} != disabled ]] && cuda=$(cuda_include); then
  export GOFLAGS="-tags=cuda $GOFLAGS"
  if [[ $cuda == "$deps"/cuda/* ]]; then
    export CPATH=$cuda${CPATH:+:$CPATH} # unlike a flag, this keeps Go's compiled go-gst valid
  else
    # The flags must come before those of gorgonia.org/cu, which name the usual folders.
    [[ $(cuda_version "$cuda") == 13* ]] && CGO_CPPFLAGS="'-I$PWD/cuda/internal/driver/cuda13' ${CGO_CPPFLAGS:-}"
    export CGO_CPPFLAGS="${CGO_CPPFLAGS:-} '-I$cuda'"
  fi
fi
