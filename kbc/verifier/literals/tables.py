"""Number words, scales and months of the languages that are most often met beside English."""

from kbc import english


def _counted(text: str) -> dict[str, int]:
    """Each comma-separated group of words has the next number, from 1."""
    return {word: number for number, group in enumerate(text.split(","), 1) for word in group.split()}


FOREIGN_CARDINALS = _counted("""
    ein eine eins un une uno una um uma een один одна, zwei deux dos due dois duas twee два две,
    drei trois tres tre três drie три, vier quatre cuatro quattro quatro четыре, fünf cinq cinco cinque vijf пять,
    sechs seis sei zes шесть, sieben sept siete sette sete zeven семь, acht huit ocho otto oito восемь,
    neun neuf nueve nove negen девять, zehn dix diez dieci dez tien десять, elf onze once undici,
    zwölf douze doce dodici doze twaalf
""")
FOREIGN_MONTHS = _counted("""
    januar jänner janvier enero gennaio janeiro januari января январе январь,
    februar février febrero febbraio fevereiro februari февраля феврале февраль,
    märz mars marzo março maart марта марте март, april avril abril aprile апреля апреле апрель,
    mai mayo maggio maio mei мая мае май, juni juin junio giugno junho июня июне июнь,
    juli juillet julio luglio julho июля июле июль, august août agosto augustus августа августе август,
    september septembre septiembre settembre setembro сентября сентябре сентябрь,
    oktober octobre octubre ottobre outubro октября октябре октябрь,
    november novembre noviembre novembro ноября ноябре ноябрь,
    dezember décembre diciembre dicembre dezembro december декабря декабре декабрь
""")
_POWERS = _counted("""
    thousand grand tausend tsd mille mil mila duizend тыс тысяч тысячи,
    million millions millionen mio millón millones milione milioni milhão milhões miljoen млн миллиона миллионов,
    billion milliarde milliarden mrd milliard milliards miliardo miliardi bilhão bilhões miljard млрд,
    trillion billionen billones
""")
SCALES = english.SCALES | {word: 1000**power for word, power in _POWERS.items()}
ASIAN_SCALES = {"十": 10, "百": 100, "千": 10**3, "천": 10**3, "兆": 10**12}
ASIAN_SCALES |= dict.fromkeys("万萬만", 10**4) | dict.fromkeys("億亿억", 10**8)
ASIAN_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")} | {"两": 2, "零": 0}
