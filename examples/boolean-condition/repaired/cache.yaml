apiVersion: example.com/v1
kind: Cache
metadata:
  name: sessions
  namespace: caches
