<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22" styleCategories="Symbology|Labeling" labelsEnabled="{{if .Label}}1{{else}}0{{end}}">
  <renderer-v2 type="{{.Renderer}}" attr="{{escape .Column}}" symbollevels="1">
    {{if eq .Renderer "categorizedSymbol"}}
      <categories>
        {{range $i, $class := .Classes}}
          {{if gt (len .Values) 1}}
            <category symbol="{{$i}}" render="true" label="{{escape .Label}}">
              {{range .Values}}<val value="{{escape .}}" type="string"/>{{end}}
            </category>
          {{else}}
            <category symbol="{{$i}}" render="true" label="{{escape .Label}}" value="{{range .Values}}{{escape .}}{{end}}"/>
          {{end}}
        {{end}}
      </categories>
    {{else if eq .Renderer "graduatedSymbol"}}
      <ranges>
        {{range $i, $class := .Classes}}
          <range symbol="{{$i}}" render="true" label="{{escape .Label}}" lower="{{.Lower}}" upper="{{.Upper}}"/>
        {{end}}
      </ranges>
    {{end}}
    <symbols>
      {{range $i, $class := .Classes}}
        <symbol name="{{$i}}" type="{{$.SymbolType}}" alpha="{{.Opacity}}">
          {{range $pass, $layer := .Layers}}
            <layer class="{{.Class}}" enabled="1" pass="{{$pass}}">
              <Option type="Map">
                {{range $name, $value := .Options}}<Option name="{{$name}}" type="QString" value="{{escape $value}}"/>{{end}}
              </Option>
            </layer>
          {{end}}
        </symbol>
      {{end}}
    </symbols>
  </renderer-v2>
  {{with .Label}}
    <labeling type="simple">
      <settings>
        <text-style fieldName="{{escape .field}}" isExpression="0" fontSize="{{.size}}" fontSizeUnit="Point"
          fontWeight="{{.weight}}" textColor="{{.color}}" textOpacity="1">
          <text-buffer bufferDraw="1" bufferSize="0.35" bufferSizeUnits="MM" bufferColor="255,255,255,255" bufferOpacity="0.9"/>
        </text-style>
        <placement placement="{{.placement}}" placementFlags="9" priority="5" maxCurvedCharAngleIn="25" maxCurvedCharAngleOut="-25"/>
        <rendering drawLabels="1" mergeLines="1" obstacleType="1" obstacleFactor="1"/>
      </settings>
    </labeling>
  {{end}}
</qgis>
