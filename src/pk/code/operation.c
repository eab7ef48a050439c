#include "pk/code/operation.h"

#include <gsl/gsl_sf_erf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_psi.h>

double operation_of_one(Operation operation, double a)
{
    switch (operation) {
    case DO_NOT:
        return a == 0;
    case DO_SQRT:
        return sqrt(a);
    case DO_ABS:
        return fabs(a);
    case DO_SIN:
        return sin(a);
    case DO_COS:
        return cos(a);
    case DO_TAN:
        return tan(a);
    case DO_ASIN:
        return asin(a);
    case DO_ACOS:
        return acos(a);
    case DO_ATAN:
        return atan(a);
    case DO_INT:
        return trunc(a);
    case DO_PHI:
        return erfc(-a * M_SQRT1_2) / 2;
    case DO_LOG_PHI:
        return a > -30 ? log(erfc(-a * M_SQRT1_2) / 2) : gsl_sf_log_erfc(-a * M_SQRT1_2) - M_LN2;
    case DO_GAMLN:
        return a > 0 && isfinite(a) ? gsl_sf_lngamma(a) : NAN;
    case DO_DIGAMMA:
        return a > 0 && isfinite(a) ? gsl_sf_psi(a) : NAN;
    default:
        return NAN;
    }
}
