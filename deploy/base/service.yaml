# Gives each pod a name, for its page and its streams, and lets Prometheus find them.
apiVersion: v1
kind: Service
metadata:
  name: mgvision
spec:
  clusterIP: None
  ports:
    - name: metrics
      port: 9464
      targetPort: metrics
    - name: rtsp
      port: 8554
      targetPort: rtsp
