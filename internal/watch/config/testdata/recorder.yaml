# The further keys of version 1. Later releases must go on reading this file as it is.
version: 1
storage: {folder: events, keep: 14d, max-size: 20 GB}
web: {password-env: WEB_PASSWORD}
cameras:
  porch:
    url: rtsps://192.0.2.10/stream2
    user: viewer
    password-file: secrets/porch
    fingerprint: AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB
    mgflow: {zones: "door:0,0,0.5,1", zone-sensitivity: "door:0.8", lines: "gate:0,0.6 1,0.6"}
    eigenmatch:
      - {model: car.eigen}
      - {model: other/car.eigen}
      - {model: van.eigen, name: post}
    clips: {before: 0s, after: 3s, length: 1m, sound: false, url: "rtsps://192.0.2.10/stream1"}
  yard:
    url: rtsps://192.0.2.11/
    ca-file: ca.pem
    clips:
mqtt: {url: "mqtts://192.0.2.2", ca-file: ca.pem, cert-file: a.pem, key-file: a.key, prefix: home/cams/, discovery-prefix: ha}
