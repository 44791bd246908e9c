# Every key of version 1. Later releases must go on reading this file as it is.
version: 1

cameras:
  Entrée:
    url: rtsp://192.0.2.10/stream2
    user: viewer
    password-env: DOOR_PASSWORD
    timeout: 5s
    mgdenoise: {strength: 1.5}
    mgflow: &tuning
      zones: "door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1"
      ignore: "clock:0,0,0.3,0.1"
      sensitivity: 0.6
      min-area: 0.01
      hold-time: 2s
    serve: true
    record: {folder: recordings, segment: 5m, keep: 72h}
  garage:
    url: rtsp://viewer@192.0.2.11:8554/sub
    password-file: secrets/garage
    mgflow:
      <<: *tuning
      zones: "ramp:0,0.5,1,1"
      preset: balanced
    eigenmatch: {model: gate.eigen, hold-time: 500000000}
  lane:
    url: http://192.0.2.12/video.mjpg
    mgflow:

mqtt:
  url: mqtt://192.0.2.2
  user: mgvision
  password-file: /run/secrets/mqtt
  name: house
  discovery: true
  snapshots: true

rtsp:
  listen: 0.0.0.0:8554
  user: player
  password-env: PLAYER_PASSWORD
