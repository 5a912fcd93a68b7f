/* Builds random products of sums of dims in two orders and compares them, in symdim and in
 * SymEngine, and prints both times as JSON. symdim starts each round with a new context. It is also
 * timed at its worst, when malloc has handed all free pages back to the system before the round. */
#include <symdim/symdim.h>
#include <symengine/add.h>
#include <symengine/constants.h>
#include <symengine/integer.h>
#include <symengine/mul.h>
#include <symengine/symbol.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <malloc.h>
#include <random>
#include <vector>

namespace
{
constexpr int PROBLEMS = 2000, ROUNDS = 15;
const char *const names[] = {"batch", "seq", "past", "heads", "height", "width", "frames", "depth"};

struct Term {
    int coefficient, symbol; /* a symbol of -1 makes it a constant */
};
using Sum = std::vector<Term>;
using Product = std::vector<Sum>;

std::vector<Product> random_products()
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same problems every time
    std::vector<Product> products(PROBLEMS);
    for (Product &product : products) {
        product.resize(2 + random() % 3);
        for (Sum &sum : product)
            for (size_t count = 1 + random() % 3; count; count--)
                sum.push_back({int(1 + random() % 8), int(random() % 9) - 1});
    }
    return products;
}

struct Symdim {
    sd_ctx *cx = sd_ctx_new();
    std::vector<sd_expr> symbols;
    Symdim()
    {
        for (const char *name : names)
            symbols.push_back(sd_symbol(cx, name));
    }
    ~Symdim()
    {
        sd_ctx_free(cx);
    }
    template <class Iterator> sd_expr build(Iterator sum, Iterator end)
    {
        sd_expr product = sd_int(cx, 1);
        for (; sum != end; ++sum) {
            sd_expr total = sd_int(cx, 0);
            for (Term term : *sum) {
                sd_expr size = sd_int(cx, term.coefficient);
                total = sd_add(cx, total,
                               term.symbol < 0 ? size : sd_mul(cx, size, symbols[term.symbol]));
            }
            product = sd_mul(cx, product, total);
        }
        return product;
    }
    static bool equal(sd_expr a, sd_expr b)
    {
        return a != SD_POISON && a == b;
    }
};

struct Peer {
    using Expr = SymEngine::RCP<const SymEngine::Basic>;
    std::vector<Expr> symbols;
    Peer()
    {
        for (const char *name : names)
            symbols.emplace_back(SymEngine::symbol(name));
    }
    template <class Iterator> Expr build(Iterator sum, Iterator end)
    {
        Expr product = SymEngine::one;
        for (; sum != end; ++sum) {
            Expr total = SymEngine::zero;
            for (Term term : *sum) {
                Expr size = SymEngine::integer(term.coefficient);
                total = add(total, term.symbol < 0 ? size : mul(size, symbols[term.symbol]));
            }
            product = mul(product, total);
        }
        return expand(product);
    }
    static bool equal(const Expr &a, const Expr &b)
    {
        return eq(*a, *b);
    }
};

/* Seconds, or a negative number if two orders gave different results. */
template <class Engine> double time_round(const std::vector<Product> &products)
{
    auto start = std::chrono::steady_clock::now();
    {
        Engine engine;
        for (const Product &product : products)
            if (!Engine::equal(engine.build(product.begin(), product.end()),
                               engine.build(product.rbegin(), product.rend())))
                return -1;
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
} // namespace

int main()
{
    std::vector<Product> products = random_products();
    double ours = 1e9, trimmed = 1e9, theirs = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        malloc_trim(0);
        trimmed = std::min(trimmed, time_round<Symdim>(products));
        ours = std::min(ours, time_round<Symdim>(products));
        theirs = std::min(theirs, time_round<Peer>(products));
    }
    std::printf("{\"symdim\": %g, \"trimmed\": %g, \"symengine\": %g}\n", ours, trimmed, theirs);
    return ours < 0 || theirs < 0;
}
