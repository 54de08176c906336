apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata:
  name: log-writer
  namespace: config-control
spec:
  member: serviceAccount:web@shop-prod.iam.gserviceaccount.com # kpt-set: serviceAccount:web@${project-id}.iam.gserviceaccount.com
  role: roles/logging.logWriter
  resourceRef:
    kind: Project
    external: projects/shop-prod # kpt-set: projects/${project-id}
