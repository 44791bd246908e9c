apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service.yaml
  - statefulset.yaml
labels:
  - pairs:
      app.kubernetes.io/name: mgvision
    includeSelectors: true
images:
  - name: mgvision
    newName: mgvision # where you pushed it
    newTag: 0.2.0
# The ConfigMap's name ends in a hash of its content, so a change restarts the pods.
configMapGenerator:
  - name: mgvision
    files:
      - cameras.yaml
# The number of shards is the number of pods.
replacements:
  - source:
      kind: StatefulSet
      fieldPath: spec.replicas
    targets:
      - select:
          kind: StatefulSet
        fieldPaths:
          - spec.template.spec.containers.[name=watch].env.[name=SHARDS].value
