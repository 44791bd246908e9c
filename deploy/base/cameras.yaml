# Every pod reads the whole list, and watches its share.
version: 1
storage: {folder: /var/lib/mgvision, keep: 14d, max-size: 20GB}
web: {password-file: /run/secrets/mgvision/web}
rtsp: # for cameras with serve: true
  listen: ":8554"
  user: viewer
  password-file: /run/secrets/mgvision/web
cameras:
  door:
    url: rtsp://door.example/stream
    user: viewer
    password-file: /run/secrets/mgvision/cameras
    mgflow:
      zones: "step:0.3,0.5,0.7,1"
    clips: {}
  yard:
    url: rtsp://yard.example/stream
    user: viewer
    password-file: /run/secrets/mgvision/cameras
    mgdenoise: {}
    mgflow:
      zones: "gate:0,0,0.5,1;drive:0.5,0 1,0 0.8,1"
mqtt:
  url: mqtt://broker.example:1883
  user: mgvision
  password-file: /run/secrets/mgvision/mqtt
