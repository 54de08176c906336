apiVersion: v1
kind: ServiceAccount
metadata:
  name: reporter
  namespace: reports
  annotations:
    pulumi.com/waitFor: "jsonpath={.metadata}=Foo"
