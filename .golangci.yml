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
    # Imports point down the layers, never up. Each rule keeps one layer from every package that is not in it or
    # above it, so a new package counts as the lowest layer (fault, note, search, version) until it is named here.
    depguard:
      rules:
        doors:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{cli,clients,mcpserver,httpserver,workbench,assistant,eval,reference,apptest}/**"
          deny:
            - { pkg: github.com/alidade-gis/alidade/internal/cli, desc: the doors layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/clients, desc: the doors layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/mcpserver, desc: the doors layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/httpserver, desc: the doors layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/assistant, desc: the doors layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/eval, desc: the doors layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/workbench, desc: the doors layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/reference, desc: the doors layer is above this package }
        tools:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{cli,clients,mcpserver,httpserver,workbench,assistant,eval,reference,apptest}/**"
            - "!**/internal/tools/**"
          deny:
            - { pkg: github.com/alidade-gis/alidade/internal/tools, desc: the tools layer is above this package }
        capabilities:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{cli,clients,mcpserver,httpserver,workbench,assistant,eval,reference,apptest}/**"
            - "!**/internal/tools/**"
            - "!**/internal/{demo,studio,render,maps,ops,pack,workflow,script,knowledge,document,library}/**"
          deny:
            - { pkg: github.com/alidade-gis/alidade/internal/demo, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/ops, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/workflow, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/script, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/pack, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/knowledge, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/document, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/library, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/studio, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/render, desc: the capabilities layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/maps, desc: the capabilities layer is above this package }
        data:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{cli,clients,mcpserver,httpserver,workbench,assistant,eval,reference,apptest}/**"
            - "!**/internal/tools/**"
            - "!**/internal/{demo,studio,render,maps,ops,pack,workflow,script,knowledge,document,library}/**"
            - "!**/internal/{catalog,postgis,sedona,raster,stac,place,whitebox,query,formats,duck,fetch,embedding,ragflow,model,modeltest,websearch,tiles,glstyle,paint}/**"
          deny:
            - { pkg: github.com/alidade-gis/alidade/internal/catalog, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/postgis, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/sedona, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/raster, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/stac, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/place, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/whitebox, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/query, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/formats, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/duck, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/fetch, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/embedding, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/ragflow, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/model, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/websearch, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/tiles, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/glstyle, desc: the data layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/paint, desc: the data layer is above this package }
        project:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{cli,clients,mcpserver,httpserver,workbench,assistant,eval,reference,apptest}/**"
            - "!**/internal/tools/**"
            - "!**/internal/{demo,studio,render,maps,ops,pack,workflow,script,knowledge,document,library}/**"
            - "!**/internal/{catalog,postgis,sedona,raster,stac,place,whitebox,query,formats,duck,fetch,embedding,ragflow,model,modeltest,websearch,tiles,glstyle,paint}/**"
            - "!**/internal/{project,job,access}/**"
          deny:
            - { pkg: github.com/alidade-gis/alidade/internal/project, desc: the project layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/job, desc: the project layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/access, desc: the project layer is above this package }
        geometry:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{cli,clients,mcpserver,httpserver,workbench,assistant,eval,reference,apptest}/**"
            - "!**/internal/tools/**"
            - "!**/internal/{demo,studio,render,maps,ops,pack,workflow,script,knowledge,document,library}/**"
            - "!**/internal/{catalog,postgis,sedona,raster,stac,place,whitebox,query,formats,duck,fetch,embedding,ragflow,model,modeltest,websearch,tiles,glstyle,paint}/**"
            - "!**/internal/{project,job,access}/**"
            - "!**/internal/{geom,crs,index,coverage,network,globe,geos,proj,gdal}/**"
          deny:
            - { pkg: github.com/alidade-gis/alidade/internal/geom, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/crs, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/coverage, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/network, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/index, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/globe, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/geos, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/proj$, desc: the geometry layer is above this package }
            - { pkg: github.com/alidade-gis/alidade/internal/gdal, desc: the geometry layer is above this package }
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

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
