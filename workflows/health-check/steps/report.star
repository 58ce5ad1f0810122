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
    SELECT number, any_value(indicator) AS name, any_value(unit) AS unit, any_value(parameter) AS parameter, count(value) AS known, count(value) FILTER (WHERE id > 0) AS districts,
        count(*) FILTER (WHERE short AND id > 0) AS short, count(short) FILTER (WHERE id > 0) AS judged, count(*) FILTER (WHERE value IS NULL AND id > 0) AS missing, count(value) FILTER (WHERE id = 0) AS whole,
        count(DISTINCT (sign, target)) FILTER (WHERE target IS NOT NULL) AS targets, max(target) AS target, max(shown_target) AS shown_target, max(sign) AS sign, max(caveat) AS caveat, max(mark) AS mark,
        count(value) FILTER (WHERE doubt <> '') AS doubted, bool_or(computed) AS computed
    FROM indicators GROUP BY number ORDER BY number""")
for kind in kinds:
    kind["after"] = "%" if kind["unit"] == "%" else "\u00a0" + text(kind["unit"]) if kind["unit"] else ""
    kind["label"] = kind["name"] + (say(" (%s)", "（%s）") % kind["unit"] if kind["unit"] else "")

# More districts without a value than this get no rows, and more than MOST_NAMES are counted and not named.
MOST_MISSING_ROWS, MOST_NAMES = 3, 20

def names_of(some):
    return say(", ", "、").join([text(kind["name"]) for kind in some])

way = say("along the roads", "沿道路步行距离") if params["distance"] == "network" else say("in a straight line", "直线距离")

def reach(parameter, english, zh):
    return say("This is the share of homes within {{$%s | #,##0}}\u00a0m of %s, %s." % (parameter, english, way), "该指标为距%s {{$%s}} 米以内（%s）的住宅所占比例。" % (zh, parameter, way))

# For each computed indicator: what it means, the sets of words that a sentence about it may have (its name first), and what it needs.
ABOUT = [
    (reach("school_m", "a primary school", "小学"), [["小学覆盖率"], ["primary school"], ["小学"]], say("homes and schools", "住宅和学校")),
    (reach("clinic_m", "a clinic", "医疗机构"), [["医疗机构覆盖率"], ["clinic"], ["医疗"], ["卫生服务"]], say("homes and clinics", "住宅和医疗机构")),
    (reach("park_m", "a park's edge", "公园边界"), [["公园覆盖率"], ["park", "within"], ["公园", "范围"], ["公园", "半径"]], say("homes and parks", "住宅和公园")),
    (say("This is the park area in a district, divided by its residents.", "该指标为单元内公园面积与常住人口之比。"), [["人均公园"], ["park", "per person"], ["park", "per capita"]], say("parks and population", "公园和人口")),
    (say("This is the length of road in a district, divided by its whole area.", "该指标为单元内道路长度与单元总面积之比。"), [["路网密度"], ["road", "density"]], say("roads", "道路")),
]

def is_chinese(words):
    return any([c >= 0x3400 for c in words.codepoint_ords()])

def sentences(passage):
    """The sentences of a passage, without headings and the rows of tables. A short line that ends no sentence is taken to stand alone."""
    own = [" ".join(line.split()) for line in passage.split("\n")]
    widest, joined = max([len(line) for line in own]), ""
    for line in own:
        is_open = not line.endswith((".", "。", ";", "；", ",", "，"))
        is_chapter = line.startswith("第") and line.partition(" ")[0].endswith(("章", "节"))
        if "|" in line or is_open and (is_chapter or len(line) < 0.6 * widest and joined[-1:] in ["", "\n"]):
            joined += "\n" + ("" if "|" in line or is_chapter or not figures(line, ["%"]) else line + "\n")
        else:
            joined += line.replace("。", "。\n").replace(". ", ".\n") + ("\n" if line.endswith((".", "。")) else "" if is_chinese(line) else " ")
    return [sentence.strip() for sentence in joined.split("\n") if sentence.strip() and "…" not in sentence and len(sentence) < 900]

def figures(sentence, units):
    """The numbers that stand before one of some units."""
    found, run = [], ""
    sentence = sentence.lower().replace("％", "%").replace("\u00a0", " ") + " "
    for at in range(len(sentence)):
        if sentence[at] in "0123456789" or run and sentence[at] in ".," and sentence[at + 1] in "0123456789":
            run += sentence[at]
        elif run:
            rest = sentence[at:].lstrip() + " "
            if run.count(".") < 2 and [unit for unit in units if rest.startswith(unit.lower()) and (len(unit) > 2 or not unit.isalpha() or rest[len(unit)] in " .,;)" or is_chinese(rest[len(unit):][:3]))]:
                found.append(float(run.replace(",", "")))
            run = ""
    return found

UNITS = {"%": ["%", "per cent", "percent"], "m²": ["m²", "m2", "㎡", "square met", "平方米"], "km/km²": ["km/km", "km per", "kilometres per", "kilometers per", "公里/", "千米/"], "dB": ["dB", "分贝"], "": []}
METRES = ["m", "metre", "meter", "米"]

def has_all(sentence, words):
    return all([word.lower() in sentence.lower() for word in words])

def stated(sentence, words, units):
    """The figures in the clauses that have the words, or else in the whole sentence, which may set several standards."""
    clauses = sentence.replace("；", "，").replace("; ", "，").replace(", ", "，").split("，")
    return [n for clause in clauses if has_all(clause, words) for n in figures(clause, units)] or figures(sentence, units)

def quotation(kind):
    """Finds the best sentence on an indicator: one with a figure in its unit, then one in the report's language, then one with its very name."""
    n, parts = kind["number"], kind["name"].split(" ")
    wordings = ABOUT[n - 1][1] if n <= len(ABOUT) else [[word] for word in parts if is_chinese(word)] + [[word for word in parts if word and not is_chinese(word)]]
    units, best = UNITS.get(kind["unit"], [kind["unit"]]), None
    for words in [words for words in wordings if words]:
        for hit in search_knowledge(" ".join(words), limit = 8).get("hits", []):
            if hit["source"] != "local" or hit["file"].endswith(".xlsx"):
                continue
            for sentence in [sentence for sentence in sentences(hit["text"]) if has_all(sentence, words)]:
                targets, reaches = stated(sentence, words, units), stated(sentence, words, METRES) if n <= 3 else []
                rank = (bool(targets), bool(reaches), is_chinese(sentence) == chinese, words == wordings[0] or has_all(sentence, [kind["name"]]))
                if not best or rank > best["rank"]:
                    best = {"rank": rank, "file": hit["file"], "sentence": sentence, "targets": targets, "reaches": reaches}
    if best:
        best["reach"] = ["school_m", "clinic_m", "park_m"][n - 1] if best["reaches"] and kind["computed"] else ""
        best["other_target"] = kind["targets"] == 1 and best["targets"] and kind["target"] not in best["targets"]
        best["other_reach"] = best["reach"] and params[best["reach"]] not in best["reaches"]
    return best

for kind in kinds:
    kind["quotation"] = quotation(kind) if kind["known"] else None

# That a search finds nothing, or little, is no news to the user.
handled("empty")
handled("advisory")

def cite(kind):
    found = kind["quotation"]
    write("The materials say:", "相关材料规定：")
    block("quote " + found["file"], found["sentence"])
    advise = lambda parameter, given: " To use it, set --param %s=%s." % (parameter, str(given[0]).removesuffix(".0")) if parameter else ""
    if found["other_target"]:
        used = "{{i%d.target}}%s%s" % (kind["number"], kind["after"], kind["mark"])
        write("**The figure in this quotation differs from the target that the results here are judged against, which is %s.**" % used, "**引文中的数值与本报告评价所用的目标 %s 不一致。**" % used)
        warn("%s is judged against %s, and %s gives another figure.%s" % (kind["name"], kind["shown_target"], found["file"], advise(kind["parameter"], found["targets"])))
    if found["other_reach"]:
        used = "{{$%s}}" % found["reach"]
        write("**The distance in this quotation differs from the one that is used here, which is %s\u00a0m.**" % used, "**引文中的距离与本报告采用的 %s 米不一致。**" % used)
        warn("%s is measured to %s m, and %s gives another distance.%s" % (kind["name"], params[found["reach"]], found["file"], advise(found["reach"], found["reaches"])))

# Past this many homes a map shows one in each cell of a grid, so that the districts and their labels can still be seen.
MOST_DOTS, CELLS_ACROSS = 400, 45
is_dense = sql("SELECT count(*) AS n FROM access")[0]["n"] > MOST_DOTS
DOTS = "access" if not is_dense else """(SELECT a.* FROM access a,
    (SELECT greatest(max(ST_XMax(geom)) - min(ST_XMin(geom)), max(ST_YMax(geom)) - min(ST_YMin(geom))) / %d AS side FROM districts)
    QUALIFY row_number() OVER (PARTITION BY floor(ST_X(geom) / side), floor(ST_Y(geom) / side) ORDER BY hash(home)) = 1)""" % CELLS_ACROSS

def draw(kind):
    name = "map%d" % kind["number"]
    # The id 0 is the whole area, which has no shape of its own.
    save(name, """SELECT district || chr(10) || coalesce(shown, '') AS label, status, geom
        FROM indicators JOIN (SELECT id, geom FROM districts) USING (id) WHERE number = %d AND id <> 0 ORDER BY id""" % kind["number"])
    colours = {say("Meets it", "达标"): "#dbe8f5", say("Falls short", "未达标"): "#fad3bd", say("No target", "未设目标"): "#e6e1f0", say("Not judged", "未评价"): "#f3eccb", say("Missing", "缺失"): "#ededed"}
    present = [row["status"] for row in sql("SELECT DISTINCT status FROM " + name)]
    create_map(name, basemap = "none")
    layer = say("Districts", "评估单元")
    add_layer(name, name, name = layer, title = kind["label"], credit = say("Health check", "城市体检"))
    style_layer(name, layer, column = "status", scheme = "categories", outline = "#8a94a3", outline_width = 0.8, fill_opacity = 1, label = "label", label_size = 13, label_color = "#000000",
        categories = [{"value": status, "color": colour} for status, colour in colours.items() if status in present])
    if kind["number"] <= 3 and kind["computed"]:
        facility, layer = ["school", "clinic", "park"][kind["number"] - 1], say("Homes", "住宅")
        near, far = say("Within reach", "在范围内"), say("Out of reach", "不在范围内")
        save(name + "_homes", "SELECT if({0}_distance <= ${0}_m, $near, $far) AS reach, geom FROM {1} ORDER BY home".format(facility, DOTS), near = near, far = far)
        present = [row["reach"] for row in sql("SELECT DISTINCT reach FROM %s_homes" % name)]
        add_layer(name, name + "_homes", name = layer, title = layer + (say(" (a sample)", "（抽样）") if is_dense else ""), credit = say("Health check", "城市体检"))
        style_layer(name, layer, column = "reach", scheme = "categories", size = 1.3, outline_width = 0,
            categories = [{"value": value, "color": colour} for value, colour in [(near, "#5b93c7"), (far, "#c4491a")] if value in present])
    update_map(name, page = {"paper": "A5", "orientation": "landscape"})
    return name

def homes_left_out():
    """The sentences on homes that count in no indicator, for the summary and for the method."""
    left, said = sql("FROM left_out")[0], []
    if left["outside"]:
        share = "" if left["share"] == None else say(", with {{left.share | %s}}%% of the dwellings,", "（占总户数的 {{left.share | %s}}%%）") % ("0.0" if left["share"] >= 0.1 else "0.000")
        said.append(say("Of the {{left.homes}} rows of homes, {{left.outside}}%s lie in no district. They are left out of every indicator, also for the whole area.",
            "住宅数据共 {{left.homes}} 条，其中 {{left.outside}} 条%s不在任何评估单元内，未计入各项指标及全域数值。") % share)
    if left["uncounted"]:
        said.append(say("Rows of homes without a number of dwellings are left out, and there are {{left.uncounted}}.", "有 {{left.uncounted}} 条住宅缺少户数，未计入。"))
    return say(" ", "").join(said)

def cautions():
    """What a reader must know before trusting a verdict."""
    known = [kind for kind in kinds if kind["known"]]
    said = [opening % names_of(some) for some, opening in [
        ([kind for kind in known if kind["caveat"] == "placeholder"], say("**Placeholder targets.** No target was given for these, so their verdicts are against a placeholder, which is no standard: %s.", "**目标为暂定值。**以下指标未给定目标，暂按默认值评价，该值不代表任何标准：%s。")),
        ([kind for kind in known if kind["quotation"] and (kind["quotation"]["other_target"] or kind["quotation"]["other_reach"])],
            say("**The materials differ.** They give another target or distance than is used here for: %s.", "**与材料不一致。**以下指标在材料中的目标或距离与本报告所用不同：%s。")),
        ([kind for kind in known if kind["caveat"] == "assumed"], say("**Direction assumed.** The materials do not say whether more or less is better, and the target was taken as a minimum for: %s.", "**方向为推定。**材料未说明以下指标越高越好还是越低越好，本报告按“不低于目标”评价：%s。")),
        ([kind for kind in known if kind["doubted"]], say("**Not judged.** The target or its direction could not be used ({{#unused}}) for: %s.", "**未作评价。**以下指标的目标或方向无法使用（见{{#unused}}）：%s。")),
    ] if some]
    if homes_left_out():
        block("values left", "FROM left_out")
        said.append(say("**Homes left out.** ", "**部分住宅未计入。**") + homes_left_out())
    for caution in said:
        write("- " + caution)

def summary():
    heading(1, "Summary", "体检结论")
    block("values all", """SELECT count(DISTINCT id) AS districts, count(DISTINCT number) AS indicators, count(short) AS judged, count(*) FILTER (WHERE short) AS short,
        count(*) FILTER (WHERE value IS NULL) AS missing FROM indicators WHERE id > 0""")
    write("This check covers {{all.districts}} districts and {{all.indicators}} indicators. Of the {{all.judged}} results that could be compared with a target, **{{all.short}} fall short**. A further {{all.missing}} are missing, and count neither way. {{#overview}} gives each indicator that has a value.",
        "本次体检覆盖 {{all.districts}} 个评估单元、{{all.indicators}} 项指标。在可与目标比较的 {{all.judged}} 项结果中，**{{all.short}} 项未达标**；另有 {{all.missing}} 项缺失，不计入达标或未达标。有数值的指标概况见{{#overview}}。")
    cautions()
    block("table %s {#overview}" % say("The indicators", "指标概况"), """SELECT any_value(indicator) AS {0}, any_value(unit) AS {1}, max(shown) FILTER (WHERE id = 0) AS {2},
        CASE WHEN count(DISTINCT goal) > 1 THEN {6} || max(mark) ELSE max(goal) END AS {3}, CASE WHEN count(short) FILTER (WHERE id > 0) > 0 THEN count(*) FILTER (WHERE short AND id > 0) END AS {4},
        count(*) FILTER (WHERE value IS NULL AND id > 0) AS {5}, bool_or(short AND id = 0) AS highlight FROM indicators GROUP BY number HAVING count(value) > 0 ORDER BY number""".format(
        column("Indicator", "指标"), column("Unit", "单位"), column("Whole area", "全域"), column("Target", "目标"), column("Districts short", "未达标单元"), column("Districts missing", "缺失单元"), say("'By district'", "'各单元不同'")))
    absent = names_of([kind for kind in kinds if not kind["known"]])
    write("A shaded row falls short over the whole area, and a dash is a value that is missing." + (" These indicators are missing altogether: %s." % absent if absent else ""),
        "带底色的行表示全域未达标，“–”表示缺失。" + ("以下指标全部缺失：%s。" % absent if absent else ""))
    if [kind for kind in kinds if kind["short"]]:
        write("{{#worst}} lists the districts that fall short, those with the most shortfalls first.", "未达标的单元按短板数量由多到少列于{{#worst}}。")
        block("table %s {#worst}" % say("Shortfalls by district", "各单元短板"), """SELECT district AS {0}, count(*) AS {1}, string_agg(indicator || mark, {3} ORDER BY number) AS {2}
            FROM indicators WHERE short AND id > 0 GROUP BY id, district ORDER BY 2 DESC, id""".format(column("District", "单元"), column("Shortfalls", "短板数"), column("Indicators", "未达标指标"), AND))

def finding(kind):
    n, name = kind["number"], text(kind["name"])
    meaning, _, needs = ABOUT[n - 1] if n <= len(ABOUT) else ("", [], "")
    heading(2, name, name)
    if not kind["known"]:
        write("**This indicator is missing.** " + ("It needs data on %s, or a table that reports it." % needs if needs else "The materials name it, and give no value that can be used."),
            "**该指标缺失。**" + ("需要补充%s数据，或提供含该指标的统计表。" % needs if needs else "材料中列有该指标，但没有可用的数值。"))
        return
    block("values i%d" % n, """SELECT max(shown) FILTER (WHERE id = 0) AS whole, max(shown_target) AS target, arg_min(shown, value) FILTER (WHERE id > 0) AS low, arg_max(shown, value) FILTER (WHERE id > 0) AS high,
        string_agg(district, {1} ORDER BY abs(value - target) DESC, id) FILTER (WHERE short AND id > 0) AS short, string_agg(district, {1} ORDER BY id) FILTER (WHERE value IS NULL AND id > 0) AS missing,
        count(*) FILTER (WHERE value IS NULL AND id > 0) AS lacking FROM indicators WHERE number = {0}""".format(n, AND))
    value = lambda part: "{{i%d.%s}}%s" % (n, part, kind["after"])
    parts = [meaning if kind["computed"] else say("These values were reported in the materials, and were not computed here.", "该指标数值取自上报材料，非本次计算所得。")]
    if kind["whole"]:
        parts.append(say("Over the whole area it is **%s**.", "全域为 **%s**。") % value("whole"))
    if kind["districts"] > 1:
        parts.append(say("The districts range from %s to %s.", "各单元最低为 %s，最高为 %s。") % (value("low"), value("high")))
    if kind["targets"] == 1:
        limit = {"≥": say("at least", "不低于"), "≤": say("at most", "不高于"), ">": say("over", "高于"), "<": say("under", "低于")}[kind["sign"]]
        parts.append((say("No target was given, so a **placeholder** of %s %s is used.", "该指标未给定目标，按**暂定值**%s %s 评价。") if kind["caveat"] == "placeholder" else say("The target is %s %s.", "目标为%s %s。")) % (limit, value("target")))
    elif kind["targets"]:
        parts.append(say("The target differs by district.", "各单元目标不同。"))
    if kind["caveat"] == "assumed":
        parts.append(say("The materials give no direction, so **more is assumed to be better**.", "材料未注明方向，**推定为越高越好**。"))
    if kind["short"]:
        parts.append(say("These fall short, the furthest first: {{i%d.short}}.", "未达标的单元按差距由大到小依次为：{{i%d.short}}。") % n)
    elif kind["judged"]:
        parts.append(say("No district that could be judged falls short.", "可评价的单元均已达标。"))
    if kind["doubted"]:
        parts.append(say("**No verdict is given** where the target or its direction could not be used ({{#unused}}).", "目标或方向无法使用的，**不作评价**（见{{#unused}}）。"))
    elif not kind["targets"]:
        parts.append(say("No target has been set.", "该指标未设目标。"))
    if kind["missing"] > MOST_NAMES and kind["districts"]:
        parts.append(say("The value is missing for the other {{i%d.lacking}} districts.", "其余 {{i%d.lacking}} 个单元的数值缺失。") % n)
    elif kind["missing"] and kind["districts"]:
        parts.append(say("The value is missing for {{i%d.missing}}.", "以下单元的数值缺失：{{i%d.missing}}。") % n)
    write(say(" ", "").join(parts))
    if kind["quotation"]:
        cite(kind)
    if kind["computed"]:
        block("map " + say("%s: where it falls short", "%s达标情况") % name + (say(" of the placeholder target", "（按暂定目标）") if kind["caveat"] == "placeholder" else ""), draw(kind))
    if kind["districts"]:
        block("table %s" % (say("%s, by district", "各单元%s") % name), """SELECT district AS {0}, shown AS {1}, goal AS {2}, status AS {3}, nullif(source, '') AS {4}, short AS highlight
            FROM indicators WHERE number = {5} AND ({6}value IS NOT NULL) ORDER BY id = 0, value NULLS LAST, id""".format(
            column("District", "单元"), quote(say("Value", "数值") + kind["label"][len(kind["name"]):]), column("Target", "目标"), column("Result", "评价"), column("Source", "来源"),
            n, "id > 0 OR " if kind["missing"] <= MOST_MISSING_ROWS else ""))

def land_use():
    heading(2, "Land use", "用地构成")
    classes = sql("SELECT class, any_value(label) AS label FROM land GROUP BY class ORDER BY sum(km2) DESC, class")
    if not classes:
        write("**This indicator is missing.** It needs data on land use.", "**该指标缺失。**需要补充用地数据。")
        return
    write("Shares are of each district's whole area, so ground that has no class is left out of every share. They have no target.", "比例以各单元总面积为分母，未分类的土地不计入任何一类。该指标不设目标。")
    overlapping = "SELECT string_agg(district, %s ORDER BY id) AS names FROM districts d WHERE (SELECT sum(km2) FROM land l WHERE l.id = d.id) > d.km2 * 1.01" % AND
    if sql(overlapping)[0]["names"]:
        write("**Land uses overlap**, so the shares are too high, in {{%s}}." % overlapping, "以下单元的**用地相互重叠**，比例偏高：{{%s}}。" % overlapping)
    block("table " + say("Land use over the whole area", "全域用地构成"), """SELECT label AS {0}, round(sum(km2), 2) AS {1}, round(100 * sum(km2) / (SELECT sum(km2) FROM districts), 1) AS {2}
        FROM land GROUP BY class, label ORDER BY 2 DESC""".format(column("Class", "地类"), column("Area (km²)", "面积（km²）"), column("Share (%)", "比例（%）")))
    if sql("SELECT count(*) AS n FROM districts")[0]["n"] <= 60:
        ranked = "(SELECT *, dense_rank() OVER (ORDER BY total DESC, class) AS rank FROM (SELECT *, sum(km2) OVER (PARTITION BY class) AS total FROM land))"

        # A class that is itself called Other goes with the small ones.
        named = [(i + 1, c["label"] or "–") for i, c in enumerate(classes) if (c["label"] or "").lower() not in ["other", "其他"]][:6]
        series = [("= %d" % rank, label) for rank, label in named]
        if len(named) < len(classes):
            series.append(("NOT IN (%s)" % ", ".join(["0"] + [str(rank) for rank, _ in named]), say("Other", "其他")))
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
        UNION ALL SELECT indicator, CASE WHEN NOT bool_and(everywhere) THEN string_agg(district, {4} ORDER BY id) END, doubt
            FROM (SELECT *, count(DISTINCT doubt) OVER (PARTITION BY number) = 1 AS everywhere FROM indicators) WHERE doubt <> '' GROUP BY indicator, doubt
        UNION ALL SELECT indicator, named, {3} || place FROM reported WHERE id IS NULL AND named <> '' ORDER BY 1, 2""".format(
        column("Indicator", "指标"), column("District", "单元"), column("Remark", "说明"), say("'Not a known district, so not used: '", "'不是已知的单元，未采用：'"), AND)
    if sql(doubts + " LIMIT 1"):
        write("These entries need a second look.", "以下填报内容需要复核。")
        block("table %s {#unused}" % say("What could not be used", "未采用的填报内容"), doubts)
    heading(2, "Targets", "目标值来源")
    write("A target is set for the run, or comes from the materials. Failing both, a placeholder stands in, which is no standard.", "目标值由本次运行设定或取自材料；两者均无时采用“暂定值”，仅供参考，不代表任何标准。")
    block("table " + say("Where each target comes from", "目标值及其来源"), """SELECT indicator AS {0}, goal AS {1}, nullif(basis, '') AS {2} FROM indicators WHERE value IS NOT NULL
        GROUP BY number, indicator, target, goal, basis ORDER BY number, target, basis""".format(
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
    if homes_left_out():
        write("- " + homes_left_out())

summary()
heading(1, "Findings", "分项评估")
for kind in kinds[:len(ABOUT)]:
    finding(kind)
land_use()
for kind in kinds[len(ABOUT):]:
    finding(kind)
basis()

title = say("%s: health check", "%s城市体检报告") % params["place"] if params["place"] else say("City health check", "城市体检报告")
front = {"title": title, "subtitle": say("Review of public services, open space and roads", "公共服务、公园绿地与道路专项评估"), "language": params["language"], "template": params["template"], "appendix": params["appendix"]}

def front_matter(names):
    return "---\n" + "".join(["%s: %s\n" % (name, json.encode(front[name])) for name in names]) + "---\n"

write_document("report_%s.docx" % params["language"], front_matter(front) + "\n".join(lines))

lines.clear()
block("table " + say("Indicators", "指标"), """SELECT indicator AS {0}, district AS {1}, rounded AS {2}, unit AS {3}, sign AS {4}, target AS {5}, status || if(short IS NULL, '', mark) AS {6}, source AS {7}, basis AS {8},
    concat_ws('; ', nullif(remark, ''), nullif(doubt, '')) AS {9}, value AS {10} FROM indicators ORDER BY number, id = 0, id""".format(
    column("Indicator", "指标"), column("District", "单元"), column("Value", "数值"), column("Unit", "单位"), column("Direction", "方向"), column("Target", "目标"), column("Result", "评价"), column("Source", "来源"),
    column("Target from", "目标来源"), column("Remark", "说明"), column("Unrounded value", "未舍入的数值")))
block("table " + say("Land use", "用地构成"), "SELECT district AS {0}, label AS {1}, l.km2 AS {2}, 100 * l.km2 / d.km2 AS {3} FROM land l JOIN districts d USING (id) ORDER BY id, l.km2 DESC".format(
    column("District", "单元"), column("Class", "地类"), column("Area (km²)", "面积（km²）"), column("Share (%)", "比例（%）")))
write_document("indicators_%s.xlsx" % params["language"], front_matter(["language", "appendix"]) + "\n".join(lines))
