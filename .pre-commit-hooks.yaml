# No hook takes the changed files: a patch or a base can be judged only through its builds.
- id: krmpipe-check
  name: krmpipe check
  description: Report the faults of kpt packages, kustomizations and manifests.
  entry: krmpipe check
  language: golang
  files: &manifests (?i)(\.(ya?ml|json)|(^|/)(Kptfile|Kustomization|\.krmignore))$
  pass_filenames: false
- id: krmpipe-render
  name: krmpipe render
  description: Render the kpt package that args names, or the one at the root.
  entry: krmpipe render
  language: golang
  files: *manifests
  pass_filenames: false
- id: krmpipe-fix
  name: krmpipe fix
  description: Rewrite bare patches and deprecated fields in kustomizations.
  entry: krmpipe fix
  language: golang
  files: (^|/)(kustomization\.ya?ml|Kustomization)$
  pass_filenames: false
