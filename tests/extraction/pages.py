import json


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'
