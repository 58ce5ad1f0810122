def say(english, chinese):
    return chinese if params["language"] == "zh" else english

def share(kind):
    return """SELECT coalesce(id, 0) AS id, 100 * sum(dwellings * ({0}_distance <= ${0}_m)::INT) / nullif(sum(dwellings), 0) AS value
        FROM access GROUP BY ROLLUP (id)""".format(kind)

# The whole area has a population only if every district has.
AREAS = "(SELECT id, km2, residents FROM districts UNION ALL SELECT 0, sum(km2), CASE WHEN count(residents) = count(*) THEN sum(residents) END FROM districts)"

# Each has its names in an indicator table, its unit, its query, the target that the run gives, and the default one.
COMPUTED = [
    (["Primary school within reach", "小学覆盖率"], ["%"], share("school"), params["school_target"], 80),
    (["Clinic within reach", "医疗机构覆盖率"], ["%"], share("clinic"), params["clinic_target"], 80),
    (["Park within reach", "公园覆盖率"], ["%"], share("park"), params["park_target"], 80),
    (["Park area per person", "人均公园面积"], ["m²", "m2", "平方米", "平方米/人"], "SELECT id, park_m2 / nullif(residents, 0) AS value FROM amounts JOIN %s USING (id)" % AREAS, params["park_area_target"], 8),
    (["Road density", "道路网密度"], ["km/km²", "km/km2", "公里/平方公里"], "SELECT id, road_km / km2 AS value FROM amounts JOIN %s USING (id)" % AREAS, params["road_target"], 8),
]

# The queries above bind $school_m, $clinic_m and $park_m.
areas = sql("SELECT id, district FROM districts ORDER BY id") + [{"id": 0, "district": say("Whole area", "全域")}]
reported = sql("FROM reported")
rows = []

def distinct(values):
    return list({value: None for value in values if value not in [None, ""]})

def add(name, units, computed, entries, given, default):
    """A computed value wins over a reported one. Reports that disagree, in value or in unit, give none."""
    unit = units[0] if units else (distinct([e["unit"] for e in entries]) + [""])[0]
    stated = distinct([(e["target"], e["at_most"]) for e in entries if e["target"] != None and not e["named"]] or [(e["target"], e["at_most"]) for e in entries if e["target"] != None])
    for area in areas:
        own = [e for e in entries if e["id"] == area["id"]]
        usable = [e for e in own if e["value"] != None and e["unit"] in (units or [unit]) + [""]]
        values = distinct([e["value"] for e in usable])
        value, source, remark = computed.get(area["id"]), say("Computed", "计算"), ""
        if value != None and [v for v in values if abs(v - value) > max(0.05, abs(value) / 100)]:
            remark = say("%s gives %s; the computed value is used", "%s 填报为 %s，本报告采用计算值") % (usable[0]["place"], usable[0]["written"])
        elif value == None and len(values) == 1:
            value, source = values[0], usable[0]["place"]
        elif value == None and values:
            remark = say("The reports disagree: ", "各材料数值不一致：") + "; ".join(["%s (%s)" % (e["written"], e["place"]) for e in usable])
        elif value == None and [e for e in own if e["written"]]:
            remark = say("Not usable as written: ", "填报值无法使用：") + "; ".join([("%s %s" % (e["written"], e["unit"])).strip() for e in own if e["written"]])

        targets = distinct([(e["target"], e["at_most"]) for e in own if e["target"] != None]) or stated
        if given != None:
            target, at_most, basis = given, False, say("Set for this run", "本次运行设定")
        elif len(targets) == 1:
            (target, at_most), basis = targets[0], [e["place"] for e in own + entries if e["target"] == targets[0][0]][0]
        elif targets:
            target, at_most, basis = None, False, say("The materials disagree", "各材料目标不一致")
        else:
            target, at_most, basis = default, False, say("Default", "默认值") if default != None else ""
        short = None if value == None or target == None else (value - target if at_most else target - value) > 1e-9
        rows.append({
            "number": len(rows) // len(areas) + 1, "indicator": name, "unit": unit, "id": area["id"], "district": area["district"], "value": value, "target": target, "at_most": at_most, "short": short,
            "status": say("Missing", "缺失") if value == None else say("No target", "未设目标") if short == None else say("Falls short", "未达标") if short else say("Meets it", "达标"),
            "computed": computed.get(area["id"]) != None, "source": source if value != None else "", "basis": basis, "remark": remark,
        })

known = []
for names, units, query, given, default in COMPUTED:
    keys = [name.lower() for name in names]
    known += keys
    add(say(*names), units, {row["id"]: row["value"] for row in sql(query)}, [e for e in reported if e["indicator"].lower() in keys], given, default)
for key in distinct([e["indicator"].lower() for e in reported if e["id"] != None and e["indicator"].lower() not in known]):
    entries = [e for e in reported if e["indicator"].lower() == key]
    add(entries[0]["indicator"], [], {}, entries, None, None)

if not [row for row in rows if row["value"] != None]:
    fail("No indicator could be computed or read, so there is nothing to report. Give the inputs homes, schools, clinics, parks or roads, or put an indicator table in the materials")
save("result", rows, columns = {"value": "DOUBLE", "target": "DOUBLE", "short": "BOOLEAN"})
