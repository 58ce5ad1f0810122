{{/* A chart part, filled in from a plot. The schema fixes the order of the elements. */}}
<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"
    xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
    xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <c:roundedCorners val="0"/>
  <c:chart>
    <c:autoTitleDeleted val="1"/>
    <c:plotArea>
      <c:layout/>
      {{if eq .Kind "pie"}}
        <c:pieChart>
          <c:varyColors val="1"/>
          {{template "series" .}}
          <c:firstSliceAng val="0"/>
        </c:pieChart>
      {{else}}
        {{if .Scatter}}
          <c:scatterChart>
            <c:scatterStyle val="lineMarker"/>
            <c:varyColors val="0"/>
            {{template "series" .}}
            <c:axId val="1"/>
            <c:axId val="2"/>
          </c:scatterChart>
        {{else if eq .Kind "line"}}
          <c:lineChart>
            <c:grouping val="standard"/>
            <c:varyColors val="0"/>
            {{template "series" .}}
            <c:marker val="1"/>
            <c:axId val="1"/>
            <c:axId val="2"/>
          </c:lineChart>
        {{else}}
          <c:barChart>
            <c:barDir val="{{if .Horizontal}}bar{{else}}col{{end}}"/>
            <c:grouping val="{{if eq .Kind "stacked"}}stacked{{else}}clustered{{end}}"/>
            <c:varyColors val="0"/>
            {{template "series" .}}
            <c:gapWidth val="55"/>
            <c:overlap val="{{if .Overlapping}}100{{else}}0{{end}}"/>
            <c:axId val="1"/>
            <c:axId val="2"/>
          </c:barChart>
        {{end}}
        {{template "x axis" .}}
        {{template "value axis" .}}
      {{end}}
    </c:plotArea>
    {{with .LegendPosition}}
      <c:legend><c:legendPos val="{{.}}"/><c:overlay val="0"/></c:legend>
    {{end}}
    <c:plotVisOnly val="1"/>
    <c:dispBlanksAs val="gap"/>
  </c:chart>
  <c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>
  <c:txPr>
    <a:bodyPr/>
    <a:p>
      <a:pPr><a:defRPr sz="900">{{template "fill" "333B46"}}</a:defRPr></a:pPr>
      <a:endParaRPr lang="en-GB"/>
    </a:p>
  </c:txPr>
  <c:externalData r:id="{{.WorkbookID}}"><c:autoUpdate val="0"/></c:externalData>
</c:chartSpace>

{{define "series"}}
  {{range $i, $series := .Series}}
    <c:ser>
      <c:idx val="{{$i}}"/>
      <c:order val="{{$i}}"/>
      <c:tx>{{template "cells" .Name}}</c:tx>
      {{$colour := index $.Colours $i}}
      {{if eq $.Kind "line"}}
        <c:spPr><a:ln w="22225">{{template "fill" $colour}}</a:ln></c:spPr>
        <c:marker>
          <c:symbol val="circle"/>
          <c:size val="4"/>
          <c:spPr>{{template "fill" $colour}}</c:spPr>
        </c:marker>
      {{else if eq $.Kind "pie"}}
        {{range $slice, $colour := $.Colours}}
          <c:dPt>
            <c:idx val="{{$slice}}"/>
            <c:spPr>{{template "fill" $colour}}<a:ln>{{template "fill" "FFFFFF"}}</a:ln></c:spPr>
          </c:dPt>
        {{end}}
      {{else}}
        <c:spPr>{{template "fill" $colour}}</c:spPr>
        <c:invertIfNegative val="0"/>
      {{end}}
      {{if $.HasLabels}}{{template "labels" $}}{{end}}
      {{if $.Scatter}}
        <c:xVal>{{template "cells" $.Categories}}</c:xVal>
        <c:yVal>{{template "cells" .Values}}</c:yVal>
      {{else}}
        <c:cat>{{template "cells" $.Categories}}</c:cat>
        <c:val>{{template "cells" .Values}}</c:val>
      {{end}}
      {{if eq $.Kind "line"}}<c:smooth val="0"/>{{end}}
    </c:ser>
  {{end}}
{{end}}

{{define "labels"}}
  <c:dLbls>
    {{range .Unlabelled}}
      <c:dLbl><c:idx val="{{.}}"/><c:delete val="1"/></c:dLbl>
    {{end}}
    <c:numFmt formatCode="{{escape .LabelFormat}}" sourceLinked="0"/>
    <c:dLblPos val="outEnd"/>
    <c:showLegendKey val="0"/>
    <c:showVal val="1"/>
    <c:showCatName val="0"/>
    <c:showSerName val="0"/>
    <c:showPercent val="0"/>
    <c:showBubbleSize val="0"/>
  </c:dLbls>
{{end}}

{{/* A range of the workbook, with a copy of its values from which the chart is drawn. */}}
{{define "cells"}}
  <c:{{.Type}}Ref>
    <c:f>{{.Range}}</c:f>
    <c:{{.Type}}Cache>
      {{with .Format}}<c:formatCode>{{escape .}}</c:formatCode>{{end}}
      <c:ptCount val="{{len .Values}}"/>
      {{range $i, $value := .Values}}
        {{if $value}}<c:pt idx="{{$i}}"><c:v>{{escape $value}}</c:v></c:pt>{{end}}
      {{end}}
    </c:{{.Type}}Cache>
  </c:{{.Type}}Ref>
{{end}}

{{define "x axis"}}
  {{$axis := .XAxis}}
  <c:{{$axis.Element}}>
    <c:axId val="1"/>
    <c:scaling>
      <c:orientation val="{{if .Horizontal}}maxMin{{else}}minMax{{end}}"/>
      {{if .Scatter}}<c:max val="{{$axis.Max}}"/><c:min val="{{$axis.Min}}"/>{{end}}
    </c:scaling>
    <c:delete val="0"/>
    <c:axPos val="{{if .Horizontal}}l{{else}}b{{end}}"/>
    {{with $axis.Title}}{{template "title" .}}{{end}}
    {{with $axis.Format}}<c:numFmt formatCode="{{escape .}}" sourceLinked="0"/>{{end}}
    <c:majorTickMark val="{{if eq $axis.Element "catAx"}}none{{else}}out{{end}}"/>
    <c:minorTickMark val="none"/>
    <c:tickLblPos val="low"/>
    <c:spPr><a:ln>{{template "fill" "8A94A3"}}</a:ln></c:spPr>
    <c:crossAx val="2"/>
    <c:crosses val="autoZero"/>
    {{if .Scatter}}
      <c:crossBetween val="midCat"/>
      <c:majorUnit val="{{$axis.Step}}"/>
    {{else if eq $axis.Element "dateAx"}}
      <c:auto val="0"/>
      <c:lblOffset val="100"/>
      <c:baseTimeUnit val="days"/>
    {{else if ne .Kind "line"}}
      <c:tickLblSkip val="1"/>
    {{end}}
  </c:{{$axis.Element}}>
{{end}}

{{define "value axis"}}
  {{$axis := .ValueAxis}}
  <c:valAx>
    <c:axId val="2"/>
    <c:scaling>
      <c:orientation val="minMax"/>
      {{if $axis.EndsAt100}}<c:max val="100"/>{{end}}
      {{if $axis.StartsAtZero}}<c:min val="0"/>{{end}}
    </c:scaling>
    <c:delete val="0"/>
    <c:axPos val="{{if .Horizontal}}b{{else}}l{{end}}"/>
    <c:majorGridlines><c:spPr><a:ln w="6350">{{template "fill" "E3E7EC"}}</a:ln></c:spPr></c:majorGridlines>
    {{with $axis.Title}}{{template "title" .}}{{end}}
    <c:numFmt formatCode="{{escape $axis.Format}}" sourceLinked="0"/>
    <c:majorTickMark val="none"/>
    <c:minorTickMark val="none"/>
    <c:tickLblPos val="nextTo"/>
    <c:spPr><a:ln><a:noFill/></a:ln></c:spPr>
    <c:crossAx val="1"/>
    <c:crosses val="{{if .Scatter}}min{{else if .Horizontal}}max{{else}}autoZero{{end}}"/>
    <c:crossBetween val="{{if .Scatter}}midCat{{else}}between{{end}}"/>
  </c:valAx>
{{end}}

{{define "title"}}
  <c:title>
    <c:tx>
      <c:rich><a:bodyPr/><a:p><a:r><a:rPr sz="900" b="0"/><a:t>{{escape .}}</a:t></a:r></a:p></c:rich>
    </c:tx>
    <c:overlay val="0"/>
  </c:title>
{{end}}

{{define "fill"}}
  <a:solidFill><a:srgbClr val="{{.}}"/></a:solidFill>
{{end}}
