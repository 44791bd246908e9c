// A libnvcuvid.so.1 that decodes nothing. GStreamer offers cudaupload only if it can load one.
#include "result.h"

#define UNSUPPORTED(name)                                                                                    \
  extern "C" int name() { return emulator::NOT_SUPPORTED; }

UNSUPPORTED(cuvidCreateDecoder)
UNSUPPORTED(cuvidCreateVideoParser)
UNSUPPORTED(cuvidCtxLock)
UNSUPPORTED(cuvidCtxLockCreate)
UNSUPPORTED(cuvidCtxLockDestroy)
UNSUPPORTED(cuvidCtxUnlock)
UNSUPPORTED(cuvidDecodePicture)
UNSUPPORTED(cuvidDestroyDecoder)
UNSUPPORTED(cuvidDestroyVideoParser)
UNSUPPORTED(cuvidGetDecoderCaps)
UNSUPPORTED(cuvidMapVideoFrame64)
UNSUPPORTED(cuvidParseVideoData)
UNSUPPORTED(cuvidUnmapVideoFrame64)
