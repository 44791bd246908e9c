# Each key is a file in /run/secrets/mgvision. No kustomization applies this, so none replaces real passwords.
apiVersion: v1
kind: Secret
metadata:
  name: mgvision
stringData:
  cameras: change-me
  mqtt: change-me
  web: change-me
