apiVersion: v1
kind: ConfigMap
metadata:
  name: release
  namespace: releases
data:
  channel: CHANNEL
