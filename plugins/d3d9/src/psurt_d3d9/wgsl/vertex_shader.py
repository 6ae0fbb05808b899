def generate(source, code):
    pass
