package docx

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/alidade-gis/alidade/internal/base/xmltemplate"
)

// afterUpdateFields are the settings that the schema puts after updateFields.
var afterUpdateFields = []string{
	"hdrShapeDefaults", "footnotePr", "endnotePr", "compat", "docVars", "rsids", "mathPr", "attachedSchema",
	"themeFontLang", "clrSchemeMapping", "shapeDefaults", "decimalSymbol", "listSeparator",
}

func (d *Document) updateFieldsOnOpening() {
	settings := d.parts.supporting("settings")
	if settings.SelectElement("updateFields") != nil {
		return
	}
	isLater := func(setting *etree.Element) bool {
		// The settings of later versions of Word, in w14 and so on, come last.
		return slices.Contains(afterUpdateFields, setting.Tag) || strings.HasPrefix(setting.Space, "w1")
	}
	insertBefore(settings, isLater, property("w:updateFields", true))
}

// declareWordVersion keeps Word from opening the file as one from 2007. Settings that Word wrote are left alone.
func (d *Document) declareWordVersion() {
	settings := d.parts.supporting("settings")
	if settings.SelectElement("compat") != nil || settings.SelectElement("rsids") != nil {
		return
	}
	settings.AddChild(element("w:compat", leaf("w:compatSetting",
		"w:name", "compatibilityMode", "w:uri", "http://schemas.microsoft.com/office/word", "w:val", 15)))
}

// setProperties replaces the template's title, author and language, which a file manager shows.
func (d *Document) setProperties() {
	const name = "docProps/core.xml"
	properties := leaf("cp:coreProperties",
		"xmlns:cp", packageNamespaces+"metadata/core-properties",
		"xmlns:dc", "http://purl.org/dc/elements/1.1/")
	properties.CreateElement("dc:title").SetText(xmltemplate.Clean(d.Title))
	properties.CreateElement("dc:creator").SetText(xmltemplate.Clean(d.Author))
	properties.CreateElement("dc:language").SetText(d.say("en-GB", "zh-CN"))
	d.parts.addTree(name, "application/vnd.openxmlformats-package.core-properties+xml", properties)
	if !d.parts.isReferredTo(name) {
		d.parts.relate("", "core-properties", name)
	}
}
