nttc_add_dialect(Ntt NttcZqDialect)
