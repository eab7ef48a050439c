#include "table/vocabulary.h"

#include "pkcov/base/pool.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST = 40
};

static const char subjects[] =
    " ID USUBJID UNIQUESUBJECTIDENTIFIER NMID USUBJIDN SUBJID SUBJECTID SUBJECT SUBJ SUBJIDN SUBID"
    " SUBJNO SUBJECTNO SUBJECTNUMBER SUBJNUM PATIENTID PATID PATIENT PATNO PATNR PATNUM PATIENTNO"
    " PATIENTNUMBER PARTICIPANTID PARTICIPANT PTID PTNO PTNUM PID SID SEQN INDIVIDUAL INDIVIDUALID"
    " ANIMALID ANIMAL PERSONID IDNO IDNUM PAT RECORDID ";

static const char sizes[] =
    " WT WGT BW BWT WEIGHT BODYWEIGHT WTKG WTBL WEIGHTBL HT HGT HEIGHT HTCM HTBL HEIGHTBL BMI BMIBL"
    " BSA BSABL LBM LBW FFM IBW SCR CREAT CREATBL CREATININE ALB ALBUMIN ";

static const struct {
    NameKind kind;
    const char *names;
} kinds[] = {
    {NAME_SUBJECT, subjects},
    {NAME_STUDY, " STUDY STUD STDY STUDYN STUDYNO STUDYID STUDYIDN TRIAL PROT PROTOCOL "},
    {NAME_IDENTIFIER, " ROW ROWID ROWNUM ROWNAMES RECSEQ RECID LINE REP IREP SITEID SITEIDN PROJID"
                      " PROJIDN INVID OID ASEQ SAMPLEID MRN "},
    {NAME_TIME, " TIME TIMEH TIMEHR TIMEHRS TAD TAFD TSFD TSLD AFRLT APRLT ARRLT NFRLT NPRLT NRRLT"
                " NTIME NOMTIME NOMINALTIME ACTUALTIME "},
    {NAME_EVENT, " AMT DV MDV EVID ADDL CMT DVID YTYPE OUTEQ LNDV LIDV LOGDV IPRED IPRE WRES CWRES"
                 " CWRESI IWRES NPDE VISIT VISITNUM AVISIT AVISITN PARAMCD "},
    {NAME_MAYBE_EVENT,
     " DOSE DOSEA DOSEP AMOUNT RATE SS II TAU DUR TINF CONC CONCENTRATION COBS CP Y OBS OBSERVATION"
     " OBSID ADM ADMID OUT INPUT C0 C1 C2 C3 PRED EPRED CPRED RES IRES IWRE NPD PCMT CALL CONT L1"
     " L2 OCC OCCASION VISI DAY WEEK PERIOD BLQ BQL BLOQ BLQFL BLQFN LLOQ ALLOQ LOQ CENS LIMIT FLAG"
     " TYPE AVAL AVALC PARAM ODV NTAD CTAD LDOS SEQ HOUR HOURS MONTH CYCLE VISCODE "},
    {NAME_DATE, " DATE DAT1 DAT2 DAT3 "},
    {NAME_CONTINUOUS, sizes},
    {NAME_CONTINUOUS, " AGE AGEY PMA PNA GA CRCL CLCR CRCLBL GFR EGFR EGFRBL ALT AST ALP BILI TBIL "
                      "HCT HGB SBP DBP CRP "},
    {NAME_CATEGORICAL,
     " SEX SEXN SEXF GENDER GEND MALE FEMALE RACE RACEN ETHNIC ETHNICN ETHN ETHNICITY SITE CENTER"
     " CENTRE COUNTRY COUNTRYN REGION ARM ARMN TRT TRTN TREATMENT GROUP GRP COHORT FORM FORMN FOOD"
     " FED ROUTE SMOK SMOKE SMOKER GENO GENOTYPE PHENOTYPE POP ECOG NYHA "},
    {NAME_TEXT, " COMMENT COMMENTS NOTE NOTES REMARK REMARKS NAME INITIALS AGEU AVALU DOSEU UNIT"
                " UNITS "},
};

bool word_is_in(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *next; (next = strchr(++list, ' ')); list = next) {
        if ((size_t)(next - list) == length && strncasecmp(list, word, length) == 0)
            return true;
    }
    return false;
}

/* Where a name stands in a list of capitals, or NULL. */
static const char *find_name(const char *name, const char *list)
{
    char padded[LONGEST + 2] = " ";
    size_t length = 1;
    for (; *name && *name != '(' && *name != '[' && length < LONGEST; name++) {
        if (!ispunct((unsigned char)*name) && *name != ' ')
            padded[length++] = (char)toupper((unsigned char)*name);
    }
    padded[length] = ' ';
    return strstr(list, padded);
}

NameKind name_kind(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (find_name(name, kinds[i].names))
            return kinds[i].kind;
    }
    bool is_eta = strncasecmp(name, "ETA", 3) == 0 && isdigit((unsigned char)name[3]);
    return is_eta ? NAME_MAYBE_EVENT : NAME_UNKNOWN;
}

bool name_is_size(const char *name)
{
    return find_name(name, sizes);
}

size_t name_subject_rank(const char *name)
{
    const char *found = find_name(name, subjects);
    return found ? (size_t)(found - subjects) + 1 : 0;
}

bool word_is_unit(const char *word)
{
    static const char units[] =
        " kg g mg ug \u00b5g \u03bcg mcg ng pg lb lbs m cm mm in inch inches m2 m^2 m\u00b2 l dl ml"
        " s sec min h hr hrs hour hours d day days wk week weeks mo month months y yr yrs year"
        " years % mol mmol umol \u00b5mol \u03bcmol nmol nm um \u00b5m \u03bcm u iu mmhg bpm ms ";
    char first[LONGEST + 1] = "";
    word += strspn(word, "([{");
    size_t length = strcspn(word, "/*)]} ");
    if (length > LONGEST)
        return false;
    memcpy(first, word, length);
    bool ratio = word[length] == '/' && strlen(word + length) > 1;
    if (ratio && word_is_in(word, " M/F Y/N "))
        return false;
    return word_is_in(first, units) || (ratio && word_is_in(first, " 1 10^9 10^3 cells meq "));
}

bool word_is_total(const char *word)
{
    return !strpbrk(word, "0123456789") &&
           find_name(word,
                     " TOTAL TOTALS SUBTOTAL GRANDTOTAL SUM COUNT N MEAN AVERAGE AVG MEDIAN SD"
                     " STDEV STDDEV SE SEM CV MIN MAX MINIMUM MAXIMUM RANGE GEOMEAN OVERALL ");
}

bool word_is_blank(const char *word)
{
    return word[word[0] == '.'] == '\0';
}

bool word_is_missing(const char *word)
{
    return word_is_blank(word) ||
           (strchr("Nn#<", *word) && word_is_in(word, " NA N/A NaN #N/A <NA> NULL #NULL! "));
}
