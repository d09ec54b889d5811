"""What users write, as choices for each «symbol». «n» is a number. ` ¦ ` parts the choices."""

from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.specs import ANY, SettingSpec

_TIMES = {
    "zone": "UTC ¦ Europe/Berlin ¦ America/New_York ¦ Australia/Lord_Howe ¦ Pacific/Apia ¦ utc ¦ Europe",
    "clock": "06:30 ¦ «n»:0«n» ¦ «n»pm ¦ noon ¦ midnight ¦ 2:30:15 ¦ 24:00 ¦ 23:59:59.999 ¦ «n»",
    "date": "2026-03-29 ¦ 2040-0«n»-1«n» ¦ 1970-01-01 ¦ 2299-12-31 ¦ 0001-01-01 ¦ 9999-12-31 ¦ "
    "20400229 ¦ 2040-W01-1 ¦ 2040/1/«n» ¦ «n» March 2040 ¦ tomorrow ¦ yesterday ¦ «day»",
    "time": "«date» ¦ «date» «clock» ¦ «date»T«clock»«utc offset» ¦ now",
    "utc offset": "Z ¦ +01:00 ¦ -23:59 ¦ +0530 ¦ -0«n» ¦ ",
    "day": "monday ¦ fri ¦ Sunday ¦ weekday ¦ weekend",
    "unit": "seconds ¦ minutes ¦ hours ¦ days ¦ weeks ¦ months ¦ years ¦ day ¦ hour ¦ h ¦ «day»",
    "field": "* ¦ * ¦ * ¦ «n» ¦ */«n» ¦ 1-«n» ¦ «n»-«n»/«n» ¦ «field»,«field»",
    "month day": "«field» ¦ «field» ¦ L ¦ LW ¦ «n»W ¦ L-«n» ¦ ? ¦ 31 ¦ 29",
    "week day": "* ¦ «field» ¦ mon-fri ¦ «n»#«n» ¦ «n»L ¦ sat-sun ¦ ? ¦ 7",
    "cron": "«field» «field» «month day» «field» «week day» ¦ 0 2 «month day» feb «week day» ¦ "
    "@daily ¦ @reboot",
    "clause": "from «clock» to «clock» ¦ on «some days» ¦ except «some days», «some days» ¦ «n» times ¦ "
    "starting «time» ¦ until «time» ¦ until «day» ¦ for «n» «unit» ¦ «clause» «clause»",
    "some days": "«day» ¦ «day» to «day» ¦ the «n»th ¦ «time» ¦ «time» to «time» ¦ feb «n» ¦ "
    "holidays in de-by ¦ holidays in Japan ¦ the last business day",
    "rrule part": "INTERVAL=«n» ¦ COUNT=«n» ¦ BYHOUR=«n» ¦ BYMINUTE=«n»,«n» ¦ BYMONTHDAY=-«n» ¦ "
    "BYDAY=«n»MO,FR ¦ BYMONTH=«n» ¦ BYSETPOS=«n» ¦ UNTIL=20280229 ¦ «rrule part»;«rrule part»",
    "rrule": "FREQ=HOURLY ¦ FREQ=DAILY ¦ FREQ=WEEKLY ¦ RRULE:FREQ=MONTHLY ¦ FREQ=MINUTELY ¦ "
    "DTSTART:20270328T023000 RRULE:FREQ=YEARLY",
    "rule": "«cron» ¦ «cron» ¦ «rule» «clause» ¦ every «unit» «clause» ¦ «rrule»;«rrule part» ¦ "
    "«field» «cron» ¦ every(«n»).«unit» ¦ every(«n»).«unit».at(«clock») ¦ "
    "every().«unit».at(':«n»0') ¦ every «n» «unit» ¦ every «unit» at «clock» ¦ in «n» «unit» ¦ "
    "every «day» and «day» at «clock», «clock» ¦ in «n» «unit» «n» «unit» ¦ at «time» ¦ «time» ¦ "
    "every «n» «unit» from «clock» to «clock» ¦ every month on the «n»th at «clock» ¦ daily at «clock»",
    "crontab": "«cron line» ¦ «cron line»\n«crontab» ¦ «cron line»\n«crontab»",
    "cron line": "«cron» root true ¦ «cron» root date +\\%F%in%put # why ¦ A = 'b c' ¦ # note ¦ "
    'MAILTO="" ¦ CRON_TZ=«zone» ¦ TZ=«zone» ¦ SHELL=/bin/bash ¦ HOME=here ¦ «cron» root',
}
_WORKFLOWS = {
    "task": "a ¦ b ¦ c ¦ d ¦ e ¦ g ¦ h ¦ p<m> ¦ q<m,k>",
    "left": "«task» ¦ @clock ¦ «task»[«offset»] ¦ «task»[«offset»] ¦ «left» & «left» ¦ «odd left» ¦ "
    "(«left» | «left»)",
    "odd left": "F:succeed-all ¦ F[«offset»]:finish-any ¦ o? ¦ o:fail? ¦ a:x ¦ a:start ¦ p<m-1> ¦ "
    "p<m=«n»> ¦ @clock ¦ @wall_clock ¦ o:expired? ¦ o:submit-fail? ¦ r<m+«n»>",
    "right": "y ¦ z ¦ y & z ¦ !w ¦ «task» ¦ F ¦ s<m>",
    "line": "«left» => «right» ¦ «left» =>\n z # note ¦ «task» ¦ «task» => y => z",
    "graph": '«heading» = """\n«line»\n«line»\na & b & c & d & e & g & h & p<m> & q<m,k> & F\n"""',
    "heading": "«recurrence» ¦ «recurrence» ¦ «recurrence», «recurrence» ¦ «recurrence» ! «point» ¦ "
    "«recurrence» ! («point», «recurrence»)",
    "recurrence": "«step» ¦ R1 ¦ R1/«anchor» ¦ R«n»/«anchor»/«step» ¦ R«n»/«step»/«anchor» ¦ "
    "«anchor»/«step» ¦ R/«step» ¦ R«n»//«step» ¦ R«n»/«point»/«point» ¦ «short»",
    "anchor": "^ ¦ $ ¦ «point» ¦ +«step» ¦ ^+«step» ¦ $-«step» ¦ «short» ¦ «point»-«step»+«step»",
    "offset": "-«step» ¦ -«step» ¦ +«step» ¦ ^ ¦ ^+«step» ¦ «point» ¦ -«step»-«step»",
    "duration": "PT«n»H ¦ P«n»D ¦ PT«n»M ¦ P«n»M ¦ P«n»Y ¦ P«n»W ¦ P«n»M«n»DT«n»H ¦ PT«n»S ¦ PT0.5H",
    "delay": "PT0S ¦ «duration» ¦ «duration» ¦ P9999Y ¦ P«n»99999999D",
    "parameter": "1..2 ¦ 1..3 ¦ «n»..9 ¦ -1..5..«n» ¦ 1, 2, «n» ¦ 1, two",
    "extra": " ¦  ¦ runahead limit = P«n» ¦ runahead limit = «step» ¦ stop after cycle point = «anchor» "
    "¦ hold after cycle point = «point» ¦ [[special tasks]]\nsequential = a, F ¦ "
    "[[special tasks]]\nclock-expire = a(-«delay»)\nclock-trigger = b(«delay») ¦ "
    "[[queues]]\n[[[one]]]\nlimit = «n»\nmembers = F, p<m>",
    "template": " ¦  ¦  ¦  ¦  ¦ m = _m%(m)0«n»d ¦ k = _%(k)s ¦ m = _%(m)«conversion»",
    "conversion": "s ¦ +«n».«n»f ¦ c ¦ «n»x ¦ .«n»r ¦ *d",
    "completion": "succeeded ¦ x ¦ succeeded and «completion» ¦ («completion» or failed) ¦ expired",
    "own": " ¦  ¦ completion = «completion» ¦ inherit = None, F ¦ inherit = F, root ¦ "
    "execution time limit = «delay» ¦ run mode = skip",
    "simulated": "default run length = «delay» ¦ speedup factor = «n» ¦ speedup factor = 1e-300 ¦ "
    "default run length = PT0S\nfail cycle points = all\nfail try 1 only = False",
    "timeout": "stall ¦ workflow ¦ inactivity ¦ restart",
    "flow": "[scheduler]\nallow implicit tasks = True\n«scheduler»\n"
    "[[events]]\n«timeout» timeout = «delay»\n[task parameters]\n"
    "m = «parameter»\nk = u, v\n[[templates]]\n«template»\n[scheduling]\n«cycling»\n«extra»\n"
    "[[xtriggers]]\nclock = wall_clock(offset=«delay»):«duration»\n[[graph]]\n«graph»\n«more»\n"
    "[runtime]\n[[root]]\nexecution retry delays = 2*«delay»\n[[[simulation]]]\n«simulated»\n"
    "[[[events]]]\nexecution timeout = «delay»\n[[F]]\n"
    "[[f1, f2<m>]]\ninherit = F\n[[[environment]]]\nM = one\n[[a]]\n«own»\n"
    "[[[outputs]]]\nx = made it\n",
    "more": " ¦ «graph»",
}
_INTEGERS = {
    "point": "1 ¦ 2 ¦ «n» ¦ «n»",
    "step": "P1 ¦ P«n»",
    "short": "«n» ¦ +P«n»",
    "scheduler": " ¦ UTC mode = True",
    "cycling": "cycling mode = integer\ninitial cycle point = «point»\n«final»",
    "final": "final cycle point = 1«n» ¦ final cycle point = +«step» ¦ ",
}
_DATES = {
    "point": "2030-01-0«n»T00Z ¦ 20300131T0«n»30«utc offset» ¦ 2030 ¦ 2030-W0«n»-«n» ¦ 2030-00«n» ¦ "
    "2030-02-2«n» ¦ 2030-01-01T00Z ¦ «far point»",
    "far point": "99991231T23 ¦ 00000101T00 ¦ +0120300101T00Z ¦ -000001 ¦ 2030-02-30",
    "step": "«duration»",
    "short": "T00 ¦ T0«n»:30 ¦ T-«n»0 ¦ 0«n»T00 ¦ W-«n» ¦ -W0«n»-«n» ¦ --0229 ¦ ---31 ¦ -366 ¦ "
    "min(T00, T12) ¦ T06«utc offset»",
    "scheduler": " ¦ UTC mode = True ¦ cycle point time zone = «utc offset» ¦ "
    "cycle point format = «format» ¦ cycle point num expanded year digits = «n»",
    "format": "%Y%m%d%H ¦ CCYY-MM-DDThh:mmZ ¦ %Y ¦ CCYYDDDThh ¦ CCYY-Www-D ¦ %s ¦ +XCCYYMMDD ¦ %FT%X%z",
    "cycling": "cycling mode = «calendar»\ninitial cycle point = «initial»\n«final»",
    "calendar": "gregorian ¦ gregorian ¦ 360day ¦ 365day ¦ 366day",
    "initial": "«point» ¦ «point» ¦ now ¦ next(«short»; «short») ¦ previous(«short») - «step»",
    "final": "final cycle point = 2030-03 ¦ final cycle point = +«step» ¦ "
    "final cycle point = «point» ¦ ",
}
_OTHERS = {
    "literal": "«n» ¦ 'text' ¦ \"$HOME ${X}\" ¦ true ¦ None ¦ -«n».5 ¦ [«literal», «literal»] ¦ "
    "{«literal»: «literal»} ¦ («literal»,) ¦ {«literal»} ¦ b'x' ¦ 1j ¦ «literal», «literal»",
    "rose": "[template variables]\nA=«literal»\n«rose line»\n«rose line»\n«rose line»",
    "rose line": "B=«literal» ¦ [env]\nX=${HOME}x\nY=\\$X$X ¦ !C=«literal» ¦ [!env] ¦ # note ¦ "
    "[jinja2:suite.rc] ¦ D=[1,\n  =«literal»] ¦ opts=one (two) ¦ [file:x]\nsource=y ¦ [] ¦ E=$UNSET",
    "ranking": "«term» ¦ «term» < «term» ¦ «ranking»\n«ranking» # note ¦ not «term» or «term»",
    "term": "«n» ¦ getloadavg()[«n»] ¦ virtual_memory().available ¦ cpu_percent(«n») "
    "¦ cpu_count(logical=«literal») ¦ disk_usage('.').free ¦ -«term» ¦ («term» «operator» «term»)",
    "operator": "+ ¦ - ¦ * ¦ / ¦ // ¦ % ¦ **",
    "text": "a ¦ a, b ¦ 'a' # note ¦ \"a, b\", c ¦ '''a\nb''' ¦ %(id)s ¦ %(event)«n»d ¦ a[0-9]+ ¦  ¦ "
    "«n» ¦ «duration» ¦ a \\\n b ¦ localhost",
    "name": "a ¦ root ¦ F ¦ X ¦ a, b ¦ p<m> ¦ localhost ¦ a.* ¦ a{«n»,«n»}",
}


def _choices(*parts):
    return {symbol: text.split(" ¦ ") for part in parts for symbol, text in part.items()}


GRAMMAR = _choices(_TIMES, _WORKFLOWS, _INTEGERS, _OTHERS)
DATED = GRAMMAR | _choices(_DATES)

_BY_KIND = {
    values.boolean: "True",
    values.integer: "«n»",
    values.duration: "«duration»",
    values.durations: "«n»*«duration», «duration»",
}


def setting(dice, table):
    """The sections, the name and a likely value of any setting in a table."""
    path = []
    while not isinstance(table, SettingSpec):
        key = dice.choice(list(table))
        path.append("«name»" if key == ANY else key)
        table = table[key]
    value = dice.choice(table.choices or [_BY_KIND.get(table.kind, "«text»")])
    return [dice.expand(GRAMMAR, part) for part in (*path, value)]


def setting_lines(dice, table):
    *sections, name, value = setting(dice, table)
    headings = [f"{'[' * depth}{each}{']' * depth}\n" for depth, each in enumerate(sections, 1)]
    return f"{''.join(headings)}{name} = {value}\n"


def assignment(dice, table):
    *sections, name, value = setting(dice, table)
    return f"{''.join(f'[{each}]' for each in sections)}{name}={value}"
