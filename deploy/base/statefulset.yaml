apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mgvision
spec:
  replicas: 2 # change it here, not with kubectl scale: SHARDS must follow
  serviceName: mgvision
  podManagementPolicy: Parallel
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: watch
          image: mgvision
          args: [watch, --listen, ":9464", --shard, $(ORDINAL)/$(SHARDS), /etc/mgvision/cameras.yaml]
          env:
            - name: ORDINAL
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: SHARDS
              value: "0" # kustomization.yaml copies replicas here
          ports:
            - name: metrics
              containerPort: 9464 # the page too
            - name: rtsp
              containerPort: 8554
          startupProbe: # GStreamer first lists its plugins
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/mgvision, readOnly: true}
            - {name: passwords, mountPath: /run/secrets/mgvision, readOnly: true}
            - {name: caches, mountPath: /tmp}
            - {name: storage, mountPath: /var/lib/mgvision}
      volumes:
        - name: config
          configMap: {name: mgvision}
        - name: passwords
          secret: {secretName: mgvision, defaultMode: 0440}
        - name: caches
          emptyDir: {sizeLimit: 512Mi}
  volumeClaimTemplates:
    - metadata:
        name: storage
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 25Gi} # above max-size, for the clips that are open
