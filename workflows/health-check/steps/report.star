chinese = params["language"] == "zh"
lines = []

# The text and the maps bind $school_m, $clinic_m and $park_m.

def say(english, zh):
    return zh if chinese else english

def write(english, zh = None):
    lines.append(say(english, zh if zh != None else english) + "\n")

def block(heading, body):
    lines.append("````%s\n%s\n````\n" % (heading, body))

def text(words):
    """Users' words stay words in Markdown."""
    return "".join(["\\" + c if c in "\\`*_{}[]<>#&|~!" else c for c in " ".join(words.split()).codepoints()])

def column(english, zh):
    return quote(say(english, zh))

counts = [0, 0]

def heading(level, english, zh):
    counts[level - 1] += 1
    counts[1] = counts[1] if level == 2 else 0
    number = "%d.%d" % (counts[0], counts[1]) if level == 2 else str(counts[0])
    write("%s %s %s" % ("#" * level, number, say(english, zh)))

AND = say("', '", "'、'")
kinds = sql("""
    SELECT number, any_value(indicator) AS name, any_value(unit) AS unit, count(value) AS known, count(value) FILTER (WHERE id > 0) AS districts,
        count(*) FILTER (WHERE short AND id > 0) AS short, count(*) FILTER (WHERE value IS NULL AND id > 0) AS missing, count(value) FILTER (WHERE id = 0) AS whole,
        count(DISTINCT target) AS targets, max(target) AS target, bool_or(at_most) AS at_most, bool_or(computed) AS computed, max(abs(value)) AS largest,
        bool_or(value <> target AND round(value, 1) = round(target, 1)) AS close
    FROM indicators GROUP BY number ORDER BY number""")
for kind in kinds:
    # A value just short of its target must not be shown as equal to it.
    kind["digits"] = 2 if (kind["largest"] or 0) < 10 and kind["unit"] != "%" or kind["close"] else 1
    kind["format"] = "#,##0." + "0" * kind["digits"]
    kind["after"] = "%" if kind["unit"] == "%" else "\u00a0" + text(kind["unit"]) if kind["unit"] else ""
    kind["label"] = kind["name"] + (say(" (%s)", "（%s）") % kind["unit"] if kind["unit"] else "")

way = say("along the roads", "沿道路步行距离") if params["distance"] == "network" else say("in a straight line", "直线距离")

def reach(parameter, english, zh):
    return say("This is the share of homes within {{$%s | #,##0}}\u00a0m of %s, %s." % (parameter, english, way), "该指标为距%s {{$%s}} 米以内（%s）的住宅所占比例。" % (zh, parameter, way))

# For each computed indicator: what it means, the words that a passage about it must have, and what it needs.
ABOUT = [
    (reach("school_m", "a primary school", "小学"), [["primary school"], ["小学"]], say("homes and schools", "住宅和学校")),
    (reach("clinic_m", "a clinic", "医疗机构"), [["clinic"], ["医疗"], ["卫生服务"]], say("homes and clinics", "住宅和医疗机构")),
    (reach("park_m", "a park's edge", "公园边界"), [["park", "within"], ["公园", "范围"], ["公园", "半径"]], say("homes and parks", "住宅和公园")),
    (say("This is the park area in a district, divided by its residents.", "该指标为单元内公园面积与常住人口之比。"), [["park", "per person"], ["park", "per capita"], ["人均公园"]], say("parks and population", "公园和人口")),
    (say("This is the length of road in a district, divided by its whole area.", "该指标为单元内道路长度与单元总面积之比。"), [["road", "density"], ["路网密度"]], say("roads", "道路")),
]

def is_chinese(words):
    return any([c >= 0x3400 for c in words.codepoint_ords()])

def cite(wordings):
    """Quotes the first sentence that has all the words of one wording, in the report's language if there is one."""
    for words in sorted(wordings, key = lambda words: is_chinese(words[0]) != chinese):
        for hit in search_knowledge(" ".join(words), limit = 5).get("hits", []):
            sentences = " ".join(hit["text"].split()).replace("。", "。\n").replace(". ", ".\n").split("\n")
            for sentence in sentences:
                if hit["source"] == "local" and not hit["file"].endswith(".xlsx") and "…" not in sentence and len(sentence) < 900 and all([word.lower() in sentence.lower() for word in words]):
                    write("The materials say:", "相关材料规定：")
                    block("quote " + hit["file"], sentence.strip())
                    return

def draw(kind):
    name = "map%d" % kind["number"]
    save(name, """SELECT district || chr(10) || coalesce(printf('%.{0}f', value), '') AS label, status, geom
        FROM indicators JOIN (SELECT id, geom FROM districts) USING (id) WHERE number = {1} ORDER BY id""".format(kind["digits"], kind["number"]))
    colours = {say("Meets it", "达标"): "#dbe8f5", say("Falls short", "未达标"): "#fad3bd", say("No target", "未设目标"): "#e6e1f0", say("Missing", "缺失"): "#ededed"}
    present = [row["status"] for row in sql("SELECT DISTINCT status FROM " + name)]
    create_map(name, basemap = "none")
    layer = say("Districts", "评估单元")
    add_layer(name, name, name = layer, title = kind["label"], credit = say("Health check", "城市体检"))
    style_layer(name, layer, column = "status", scheme = "categories", outline = "#8a94a3", outline_width = 0.8, fill_opacity = 1, label = "label", label_size = 13, label_color = "#000000",
        categories = [{"value": status, "color": colour} for status, colour in colours.items() if status in present])
    if kind["number"] <= 3 and kind["computed"]:
        facility, layer = ["school", "clinic", "park"][kind["number"] - 1], say("Homes", "住宅")
        near, far = say("Within reach", "在范围内"), say("Out of reach", "不在范围内")
        save(name + "_homes", "SELECT if({0}_distance <= ${0}_m, $near, $far) AS reach, geom FROM access ORDER BY home".format(facility), near = near, far = far)
        present = [row["reach"] for row in sql("SELECT DISTINCT reach FROM %s_homes" % name)]
        add_layer(name, name + "_homes", name = layer, title = layer, credit = say("Health check", "城市体检"))
        style_layer(name, layer, column = "reach", scheme = "categories", size = 1.3, outline_width = 0,
            categories = [{"value": value, "color": colour} for value, colour in [(near, "#5b93c7"), (far, "#c4491a")] if value in present])
    update_map(name, page = {"paper": "A5", "orientation": "landscape"})
    return name

def summary():
    heading(1, "Summary", "体检结论")
    block("values all", """SELECT count(DISTINCT id) AS districts, count(DISTINCT number) AS indicators, count(short) AS judged, count(*) FILTER (WHERE short) AS short,
        count(*) FILTER (WHERE value IS NULL) AS missing FROM indicators WHERE id > 0""")
    write("This check covers {{all.districts}} districts and {{all.indicators}} indicators. Of the {{all.judged}} results that could be compared with a target, **{{all.short}} fall short**. A further {{all.missing}} are missing, and count neither way. {{#overview}} gives each indicator.",
        "本次体检覆盖 {{all.districts}} 个评估单元、{{all.indicators}} 项指标。在可与目标比较的 {{all.judged}} 项结果中，**{{all.short}} 项未达标**；另有 {{all.missing}} 项缺失，不计入达标或未达标。各项指标概况见{{#overview}}。")
    block("table %s {#overview}" % say("The indicators", "指标概况"), """SELECT any_value(indicator) AS {0}, any_value(unit) AS {1}, printf('%.' || {6}[number] || 'f', max(value) FILTER (WHERE id = 0)) AS {2},
        printf('%.' || {6}[number] || 'f', max(target) FILTER (WHERE id = 0)) AS {3}, CASE WHEN count(short) > 0 THEN count(*) FILTER (WHERE short AND id > 0) END AS {4}, count(*) FILTER (WHERE value IS NULL AND id > 0) AS {5},
        bool_or(short AND id = 0) AS highlight FROM indicators GROUP BY number ORDER BY number""".format(
        column("Indicator", "指标"), column("Unit", "单位"), column("Whole area", "全域"), column("Target", "目标"), column("Districts short", "未达标单元"), column("Districts missing", "缺失单元"), [kind["digits"] for kind in kinds]))
    write("A shaded row falls short over the whole area, and a dash is a value that is missing.", "带底色的行表示全域未达标，“–”表示缺失。")
    if [kind for kind in kinds if kind["short"]]:
        write("{{#worst}} lists the districts that fall short, those with the most shortfalls first.", "未达标的单元按短板数量由多到少列于{{#worst}}。")
        block("table %s {#worst}" % say("Shortfalls by district", "各单元短板"), """SELECT district AS {0}, count(*) AS {1}, string_agg(indicator, {3} ORDER BY number) AS {2}
            FROM indicators WHERE short AND id > 0 GROUP BY id, district ORDER BY 2 DESC, id""".format(column("District", "单元"), column("Shortfalls", "短板数"), column("Indicators", "未达标指标"), AND))

def finding(kind):
    n, name = kind["number"], text(kind["name"])
    meaning, wordings, needs = ABOUT[n - 1] if n <= len(ABOUT) else ("", [[word] for word in kind["name"].split(" ") if is_chinese(word)] + [[word for word in kind["name"].split(" ") if not is_chinese(word)]], "")
    heading(2, name, name)
    if not kind["known"]:
        write("**This indicator is missing.** " + ("It needs data on %s, or a table that reports it." % needs if needs else "The materials name it, and give no value that can be used."),
            "**该指标缺失。**" + ("需要补充%s数据，或提供含该指标的统计表。" % needs if needs else "材料中列有该指标，但没有可用的数值。"))
        return
    block("values i%d" % n, """SELECT max(value) FILTER (WHERE id = 0) AS whole, max(target) AS target, min(value) FILTER (WHERE id > 0) AS low, max(value) FILTER (WHERE id > 0) AS high,
        string_agg(district, {1} ORDER BY abs(value - target) DESC, id) FILTER (WHERE short AND id > 0) AS short, string_agg(district, {1} ORDER BY id) FILTER (WHERE value IS NULL AND id > 0) AS missing
        FROM indicators WHERE number = {0}""".format(n, AND))
    value = lambda part: "{{i%d.%s | %s}}%s" % (n, part, kind["format"], kind["after"])
    parts = [meaning if kind["computed"] else say("These values were reported in the materials, and were not computed here.", "该指标数值取自上报材料，非本次计算所得。")]
    if kind["whole"]:
        parts.append(say("Over the whole area it is **%s**.", "全域为 **%s**。") % value("whole"))
    if kind["districts"] > 1:
        parts.append(say("The districts range from %s to %s.", "各单元最低为 %s，最高为 %s。") % (value("low"), value("high")))
    if kind["targets"] == 1:
        parts.append(say("The target is %s {{i%d.target}}%s.", "目标为%s {{i%d.target}}%s。") % (say("at most", "不高于") if kind["at_most"] else say("at least", "不低于"), n, kind["after"]))
    if kind["short"]:
        parts.append(say("These fall short, the furthest first: {{i%d.short}}.", "未达标的单元按差距由大到小依次为：{{i%d.short}}。") % n)
    elif kind["districts"]:
        parts.append(say("No district with a value falls short.", "有数值的单元均已达标。") if kind["targets"] else say("No target has been set.", "该指标未设目标。"))
    if kind["missing"] and kind["districts"]:
        parts.append(say("The value is missing for {{i%d.missing}}.", "以下单元的数值缺失：{{i%d.missing}}。") % n)
    write(say(" ", "").join(parts))
    cite([words for words in wordings if words and words[0]])
    if kind["computed"]:
        block("map %s" % (say("%s: where it falls short", "%s达标情况") % name), draw(kind))
    if kind["districts"]:
        block("table %s" % (say("%s, by district", "各单元%s") % name), """SELECT district AS {0}, round(value, {6}) AS {1}, target AS {2}, status AS {3}, nullif(source, '') AS {4}, short AS highlight
            FROM indicators WHERE number = {5} AND (id > 0 OR value IS NOT NULL) ORDER BY id = 0, value NULLS LAST, id""".format(
            column("District", "单元"), quote(say("Value", "数值") + kind["label"][len(kind["name"]):]), column("Target", "目标"), column("Result", "评价"), column("Source", "来源"), n, kind["digits"]))

def land_use():
    heading(2, "Land use", "用地构成")
    classes = sql("SELECT class, any_value(label) AS label FROM land GROUP BY class ORDER BY sum(km2) DESC, class")
    if not classes:
        write("**This indicator is missing.** It needs data on land use.", "**该指标缺失。**需要补充用地数据。")
        return
    write("Shares are of each district's whole area, so ground that has no class is left out of every share. They have no target.", "比例以各单元总面积为分母，未分类的土地不计入任何一类。该指标不设目标。")
    block("table " + say("Land use over the whole area", "全域用地构成"), """SELECT label AS {0}, round(sum(km2), 2) AS {1}, round(100 * sum(km2) / (SELECT sum(km2) FROM districts), 1) AS {2}
        FROM land GROUP BY class, label ORDER BY 2 DESC""".format(column("Class", "地类"), column("Area (km²)", "面积（km²）"), column("Share (%)", "比例（%）")))
    if sql("SELECT count(*) AS n FROM districts")[0]["n"] <= 60:
        ranked = "(SELECT *, dense_rank() OVER (ORDER BY total DESC, class) AS rank FROM (SELECT *, sum(km2) OVER (PARTITION BY class) AS total FROM land))"
        series = [("= %d" % (i + 1), c["label"] or "–") for i, c in enumerate(classes[:6])] + ([("> 6", say("Other", "其他"))] if len(classes) > 6 else [])
        save("land_shares", "SELECT district, %s FROM districts d LEFT JOIN %s l USING (id) GROUP BY id, district, d.km2 ORDER BY id" % (
            ", ".join(["round(100 * coalesce(sum(l.km2) FILTER (WHERE rank %s), 0) / d.km2, 1) AS %s" % (test, quote(label)) for test, label in series]), ranked))
        block("stacked " + say("Land use in each district, in per cent", "各单元用地构成（%）"), "land_shares")

def basis():
    heading(1, "Materials and method", "材料与方法")
    heading(2, "Materials", "材料读取情况")
    if sql("FROM files LIMIT 1"):
        write("Only text, tables and chart data that could be extracted were used.", "本报告只使用实际提取到文字、表格或图表数据的材料。")
        states = say("'Read', 'Partly read', 'Could not be read', 'Ignored: derived from'", "'已读取', '部分读取', '无法读取', '已忽略，派生自'")
        block("table " + say("The materials", "材料清单"), """SELECT file AS {0}, concat_ws(' – ', [{3}][list_position(['read', 'partly', 'unread', 'derived'], state)], nullif(detail, '')) AS {1},
            entries AS {2}, state IN ('unread', 'partly') AS highlight FROM files ORDER BY file""".format(column("File", "文件"), column("State", "读取情况"), column("Indicator entries", "指标条目数"), states))
    else:
        write("No materials were given, so the report rests on the map data alone.", "本次未提供材料，报告仅依据空间数据。")
    doubts = """SELECT indicator AS {0}, district AS {1}, remark AS {2} FROM indicators WHERE remark <> ''
        UNION ALL SELECT indicator, named, {3} || place FROM reported WHERE id IS NULL AND named <> '' ORDER BY 1, 2""".format(
        column("Indicator", "指标"), column("District", "单元"), column("Remark", "说明"), say("'Not a known district, so not used: '", "'不是已知的单元，未采用：'"))
    if sql(doubts + " LIMIT 1"):
        write("These reported values need a second look.", "以下填报值需要复核。")
        block("table " + say("Reported values that were not used", "未采用的填报值"), doubts)
    heading(2, "Targets", "目标值来源")
    write("A target is set for the run, or comes from the materials. A default is only a placeholder, and no standard.", "目标值由本次运行设定或取自材料；“默认值”仅供参考，不代表任何标准。")
    block("table " + say("Where each target comes from", "目标值及其来源"), """SELECT indicator AS {0}, target AS {1}, nullif(basis, '') AS {2} FROM indicators GROUP BY number, indicator, target, basis ORDER BY number, target""".format(
        column("Indicator", "指标"), column("Target", "目标"), column("From", "来源")))
    heading(2, "Method", "计算方法")
    for english, zh in [
        ("A home belongs to the district that it lies in, and may be served by a facility in any district.", "住宅按所在位置归入单元，可由任一单元内的设施提供服务。"),
        ("A walk includes the way from the home to the road, and from the road to the facility. A home with no way there is out of reach.", "步行距离含住宅至道路、道路至设施的距离；无路可达的住宅视为不在范围内。")
            if params["distance"] == "network" else ("Distances are straight lines, so the real walk is longer.", "距离为直线距离，实际步行距离更长。"),
        ("Parks, roads and land uses that cross a border are cut there. Parks that overlap count once.", "跨界的公园、道路和用地按边界分割，相互重叠的公园只计一次。"),
        ("A computed value for the whole area comes from the totals, and is not a mean of the districts.", "全域计算值由总量得出，不是各单元的平均数。"),
    ]:
        write("- " + english, "- " + zh)

summary()
write("\\newpage")
heading(1, "Findings", "分项评估")
for kind in kinds[:len(ABOUT)]:
    finding(kind)
land_use()
for kind in kinds[len(ABOUT):]:
    finding(kind)
basis()

title = say("%s: health check", "%s城市体检报告") % params["place"] if params["place"] else say("City health check", "城市体检报告")
front = {"title": title, "subtitle": say("Review of public services, open space and roads", "公共服务、公园绿地与道路专项评估"), "language": params["language"], "template": params["template"]}
start = "---\n" + "".join(["%s: %s\n" % (name, json.encode(value)) for name, value in front.items()]) + "---\n"
write_document("report_%s.docx" % params["language"], start + "\n".join(lines))

lines.clear()
block("table " + say("Indicators", "指标"), "SELECT indicator AS {0}, district AS {1}, value AS {2}, unit AS {3}, target AS {4}, status AS {5}, source AS {6}, remark AS {7} FROM indicators ORDER BY number, id = 0, id".format(
    column("Indicator", "指标"), column("District", "单元"), column("Value", "数值"), column("Unit", "单位"), column("Target", "目标"), column("Result", "评价"), column("Source", "来源"), column("Remark", "说明")))
block("table " + say("Land use", "用地构成"), "SELECT district AS {0}, label AS {1}, l.km2 AS {2}, 100 * l.km2 / d.km2 AS {3} FROM land l JOIN districts d USING (id) ORDER BY id, l.km2 DESC".format(
    column("District", "单元"), column("Class", "地类"), column("Area (km²)", "面积（km²）"), column("Share (%)", "比例（%）")))
write_document("indicators_%s.xlsx" % params["language"], start + "\n".join(lines))
