version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - nolintlint
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    govet:
      disable:
        - composites # colours are written as {r, g, b, a}
    # Imports point down the list of top folders in docs/architecture.md. Each rule keeps one folder from those below it.
    depguard:
      rules:
        app:
          files:
            - "**/internal/{assistant,tools,library,pack,workflow,report,knowledge,carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/app, desc: it is a higher layer }]
        assistant:
          files:
            - "**/internal/{tools,library,pack,workflow,report,knowledge,carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/assistant, desc: it is a higher layer }]
        tools:
          files:
            - "**/internal/{library,pack,workflow,report,knowledge,carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/tools, desc: it is a higher layer }]
        library:
          files:
            - "**/internal/{pack,workflow,report,knowledge,carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/library, desc: it is a higher layer }]
        pack:
          files:
            - "**/internal/{workflow,report,knowledge,carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/pack, desc: it is a higher layer }]
        workflow:
          files:
            - "**/internal/{report,knowledge,carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/workflow, desc: it is a higher layer }]
        report:
          files:
            - "**/internal/{knowledge,carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/report, desc: it is a higher layer }]
        knowledge:
          files:
            - "**/internal/{carto,ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/knowledge, desc: it is a higher layer }]
        carto:
          files:
            - "**/internal/{ops,demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/carto, desc: it is a higher layer }]
        ops:
          files:
            - "**/internal/{demo,catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/ops, desc: it is a higher layer }]
        demo:
          files:
            - "**/internal/{catalog,remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/demo, desc: it is a higher layer }]
        catalog:
          files:
            - "**/internal/{remote,sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/catalog, desc: it is a higher layer }]
        remote:
          files:
            - "**/internal/{sql,formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/remote, desc: it is a higher layer }]
        sql:
          files:
            - "**/internal/{formats,project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/sql, desc: it is a higher layer }]
        formats:
          files:
            - "**/internal/{project,graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/formats, desc: it is a higher layer }]
        project:
          files:
            - "**/internal/{graphics,geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/project, desc: it is a higher layer }]
        graphics:
          files:
            - "**/internal/{geo,clib,base}/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/graphics, desc: it is a higher layer }]
        geo:
          files:
            - "**/internal/base/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/geo, desc: it is a higher layer }]
        clib:
          files:
            - "**/internal/base/**"
            - "!$test"
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/clib, desc: it is a higher layer }]
        # The C libraries take and give geometry, so that one package of geo is open to them.
        geometry-only:
          files: ["**/internal/clib/**", "!$test"]
          list-mode: lax
          allow: [github.com/alidade-gis/alidade/internal/geo/geom]
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/geo, desc: it is a higher layer }]
        testkit:
          files: ["**/internal/**", "!**/internal/testkit/**", "!$test"]
          deny: [{ pkg: github.com/alidade-gis/alidade/internal/testkit, desc: it is for tests }]
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
        - name: var-naming
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules

formatters:
  enable:
    - gofmt
    - golines
  settings:
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false
      chain-split-dots: false

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
