# The base, with one GPU a pod from NVIDIA's device plugin.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: mgvision
      spec:
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: watch
                resources:
                  limits: {nvidia.com/gpu: 1}
