#include "pk/solve/kinetics.h"

#include "pk/solve/advance.h"
#include "pkcov/base/system.h"

/* The roots of x^2 - sum x + product. The smaller comes from the product, to keep its digits. */
SPECIALISED void solve_quadratic(Dual sum, Dual product, Mode roots[2])
{
    Dual gap = dual_sqrt(dual_sub(dual_mul(sum, sum), dual_scale(product, 4)));
    roots[0].rate = dual_scale(dual_add(sum, gap), 0.5);
    roots[1].rate = dual_div(product, roots[0].rate);
}

/* The largest root of x^3 - a x^2 + b x - c. A Newton step from it yields its derivatives. */
SPECIALISED Dual largest_cubic_root(Dual a, Dual b, Dual c)
{
    double mean = a.value / 3;
    double radius = sqrt(mean * mean - b.value / 3);
    double cosine = (mean * mean * mean + (c.value - mean * b.value) / 2) / pow(radius, 3);
    double x = mean + 2 * radius * cos(acos(fmax(-1, fmin(cosine, 1))) / 3);
    Dual rest = dual_sub(dual_scale(dual_add(dual_scale(dual_sub(dual(x), a), x), b), x), c);
    double slope = (3 * x - 2 * a.value) * x + b.value;
    return dual_sub(dual(x), dual_scale(rest, 1 / slope));
}

SPECIALISED void find_rates(Kinetics *kinetics, Dual k10)
{
    if (kinetics->count == 1) {
        kinetics->modes[0].rate = k10;
        return;
    }
    Dual k21 = kinetics->inward[0];
    Dual sum = dual_add(k10, dual_add(kinetics->outward[0], k21));
    Dual product = dual_mul(k10, k21);
    if (kinetics->count == 3) {
        Dual k13 = kinetics->outward[1];
        Dual k31 = kinetics->inward[1];
        Dual a = dual_add(sum, dual_add(k13, k31));
        Dual b = dual_add(product, dual_add(dual_mul(sum, k31), dual_mul(k13, k21)));
        Dual c = dual_mul(product, k31);
        Dual largest = kinetics->modes[2].rate = largest_cubic_root(a, b, c);
        product = dual_div(c, largest);
        sum = dual_div(dual_sub(b, product), largest);
    }
    solve_quadratic(sum, product, kinetics->modes);
}

SPECIALISED Dual share_of(const Kinetics *kinetics, size_t m)
{
    Dual rate = kinetics->modes[m].rate;
    Dual share = dual(1);
    for (size_t i = 0; i + 1 < kinetics->count; i++) {
        Dual other = kinetics->modes[i < m ? i : i + 1].rate;
        share =
            dual_mul(share, dual_div(dual_sub(kinetics->inward[i], rate), dual_sub(other, rate)));
    }
    return share;
}

VECTORISED void kinetics_start(Kinetics *kinetics, size_t modes, const Dual rates[STAR_RATES])
{
    kinetics->count = modes;
    kinetics->ka = rates[STAR_KA];
    for (size_t i = 0; i + 1 < modes; i++) {
        kinetics->outward[i] = rates[STAR_K12 + 2 * i];
        kinetics->inward[i] = rates[STAR_K21 + 2 * i];
    }
    /* Two peripheral compartments with one rate would hide a mode from kinetics_convert. */
    if (kinetics->count == 3 &&
        fabs(kinetics->inward[1].value / kinetics->inward[0].value - 1) < 1e-8)
        kinetics->inward[1] = dual_scale(kinetics->inward[1], 1 + 1e-7);
    find_rates(kinetics, rates[STAR_K10]);

    for (size_t m = 0; m < kinetics->count; m++) {
        Mode *mode = &kinetics->modes[m];
        mode->share = share_of(kinetics, m);
        mode->plateau = dual_div(mode->share, mode->rate);
        if (kinetics->ka.value != 0)
            mode->transfer =
                dual_div(dual_mul(mode->share, kinetics->ka), dual_sub(kinetics->ka, mode->rate));
    }
}

void kinetics_convert(const Kinetics *from, const Kinetics *to, Amounts *amounts)
{
    size_t count = from->count;
    Dual central = dual(0);
    Dual peripheral[MAX_MODES - 1] = {0};
    for (size_t m = 0; m < count; m++) {
        central = dual_add(central, amounts->modes[m]);
        for (size_t i = 0; i + 1 < count; i++) {
            Dual ratio = dual_div(from->outward[i], dual_sub(from->inward[i], from->modes[m].rate));
            peripheral[i] = dual_add(peripheral[i], dual_mul(amounts->modes[m], ratio));
        }
    }
    for (size_t m = 0; m < count; m++) {
        Dual sum = central;
        for (size_t i = 0; i + 1 < count; i++) {
            Dual ratio = dual_div(to->inward[i], dual_sub(to->inward[i], to->modes[m].rate));
            sum = dual_add(sum, dual_mul(peripheral[i], ratio));
        }
        amounts->modes[m] = dual_mul(sum, to->modes[m].share);
    }
}

static void kinetics_advance(const Kinetics *kinetics, Amounts *amounts, Dual time)
{
    bool absorbing = amounts->depot.value != 0 || amounts->depot_rate.value != 0;
    Span span;
    span_set(&span, kinetics, time, kinetics->count, absorbing);
    span_pass(&span, kinetics, amounts, kinetics->count, absorbing);
}

void kinetics_dose(const Kinetics *kinetics, Amounts *amounts, bool depot, const Input *input,
                   Dual time)
{
    Dual *rate = depot ? &amounts->depot_rate : &amounts->central_rate;
    if (input->rate.value > 0) {
        double overlaps = input_overlaps(input);
        Dual duration = dual_sub(input->duration, dual(overlaps * input->interval));
        Dual running = time.value < duration.value ? time : duration;
        *rate = dual_scale(input->rate, overlaps + 1);
        kinetics_advance(kinetics, amounts, running);
        *rate = dual_scale(input->rate, overlaps);
        time = dual_sub(time, running);
    } else {
        kinetics_bolus(kinetics, amounts, kinetics->count, depot, input->amount);
    }
    kinetics_advance(kinetics, amounts, time);
    *rate = dual(0);
}

static Amounts constant_infusion(const Kinetics *kinetics, bool depot, Dual rate)
{
    Amounts amounts = {.depot = depot ? dual_div(rate, kinetics->ka) : dual(0)};
    for (size_t m = 0; m < kinetics->count; m++)
        amounts.modes[m] = dual_mul(kinetics->modes[m].plateau, rate);
    return amounts;
}

/* Sums the geometric series of what one interval leaves. */
Amounts kinetics_steady(const Kinetics *kinetics, bool depot, const Input *input)
{
    if (input->amount.value == 0)
        return constant_infusion(kinetics, depot, input->rate);
    Dual interval = dual(input->interval);
    Amounts trough = {0};
    kinetics_dose(kinetics, &trough, depot, input, interval);
    Amounts carried = {0}; /* what the depot's trough adds to the modes within an interval */
    if (depot) {
        Dual decay = decay_over(kinetics->ka, interval);
        carried.depot = trough.depot =
            dual_div(trough.depot, rise_over(kinetics->ka, interval, decay));
        kinetics_advance(kinetics, &carried, interval);
    }
    for (size_t m = 0; m < kinetics->count; m++) {
        Dual rate = kinetics->modes[m].rate;
        trough.modes[m] = dual_div(dual_add(trough.modes[m], carried.modes[m]),
                                   rise_over(rate, interval, decay_over(rate, interval)));
    }

    return trough;
}

void amounts_add(Amounts *amounts, const Amounts *other, size_t modes, double factor)
{
    amounts->depot = dual_add(amounts->depot, dual_scale(other->depot, factor));
    for (size_t m = 0; m < modes; m++)
        amounts->modes[m] = dual_add(amounts->modes[m], dual_scale(other->modes[m], factor));
}

/* Endless doses, less the endless ones that came before these. */
Amounts kinetics_run(const Kinetics *kinetics, bool depot, const Input *input, double count)
{
    Amounts trough = kinetics_steady(kinetics, depot, input);
    Amounts earlier = trough;
    Dual span = dual(count * input->interval);
    kinetics_advance(kinetics, &earlier, span);
    amounts_add(&trough, &earlier, kinetics->count, -1);
    return trough;
}
