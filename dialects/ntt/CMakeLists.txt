nttc_add_dialect(Ntt NttcZqDialect)
target_sources(NttcNttDialect PRIVATE Lifting.cpp)
