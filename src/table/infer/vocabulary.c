#include "table/infer/vocabulary.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST = 40
};

/* Every name that pkcov knows. Within a meaning, the surer come first. */
static const struct {
    NameKind kind;
    Meaning meaning;
    const char *names;
} known[] = {
    {NAME_SUBJECT, MEANING_NONE,
     " ID USUBJID UNIQUESUBJECTIDENTIFIER NMID USUBJIDN SUBJID SUBJECTID SUBJECT SUBJ SUBJIDN SUBID"
     " SUBJNO SUBJECTNO SUBJECTNUMBER SUBJNUM PATIENTID PATID PATIENT PATNO PATNR PATNUM PATIENTNO"
     " PATIENTNUMBER PARTICIPANTID PARTICIPANT PTID PTNO PTNUM PID SID SEQN INDIVIDUAL INDIVIDUALID"
     " ANIMALID ANIMAL PERSONID IDNO IDNUM PAT RECORDID "},
    {NAME_STUDY, MEANING_NONE,
     " STUDY STUD STDY STUDYN STUDYNO STUDYID STUDYIDN TRIAL PROT PROTOCOL "},
    {NAME_IDENTIFIER, MEANING_NONE,
     " ROW ROWID ROWNUM ROWNAMES RECSEQ RECID LINE REP IREP SITEID SITEIDN PROJID PROJIDN INVID OID"
     " ASEQ SAMPLEID MRN "},

    {NAME_TIME, MEANING_TIME, " TIME TIMEH TIMEHR TIMEHRS AFRLT TAFD TSFD ACTUALTIME "},
    {NAME_DOUBTFUL, MEANING_TIME, " HOURS HOUR HRS HR T "},
    {NAME_TIME, MEANING_TIME, " NFRLT NTIME NOMTIME NOMINALTIME "},
    {NAME_TIME, MEANING_NONE, " TAD TSLD APRLT ARRLT NPRLT NRRLT "},
    {NAME_DATE, MEANING_DATE, " DATE DAT1 DAT2 DAT3 "},
    {NAME_EVENT, MEANING_DV, " DV "},
    {NAME_RECORD, MEANING_DV, " CONC CONCENTRATION COBS OBSERVATION AVAL PCSTRESN "},
    {NAME_DOUBTFUL, MEANING_DV, " OBS OUT CP Y "},
    {NAME_EVENT, MEANING_DV, " LIDV LNDV LOGDV "},
    {NAME_EVENT, MEANING_AMT, " AMT "},
    {NAME_RECORD, MEANING_AMT, " AMOUNT DOSE DOSEA "},
    {NAME_DOUBTFUL, MEANING_RATE, " RATE "},
    {NAME_RECORD, MEANING_DUR, " TINF INFTIME INFDUR INFUSIONTIME INFUSIONDURATION "},
    {NAME_DOUBTFUL, MEANING_DUR, " DUR DURATION "},
    {NAME_RECORD, MEANING_II, " II INTERDOSEINTERVAL DOSINGINTERVAL "},
    {NAME_DOUBTFUL, MEANING_II, " TAU INTERVAL "},
    {NAME_EVENT, MEANING_ADDL, " ADDL ADDITIONALDOSES "},
    {NAME_DOUBTFUL, MEANING_SS, " SS STEADYSTATE "},
    {NAME_EVENT, MEANING_EVID, " EVID EVENTID "},
    {NAME_EVENT, MEANING_MDV, " MDV "},
    {NAME_EVENT, MEANING_CMT, " CMT COMPARTMENT "},
    {NAME_EVENT, MEANING_DVID, " DVID YTYPE OUTEQ PARAMCD "},
    {NAME_RECORD, MEANING_DVID, " OBSID OBSERVATIONID ANALYTE PCTESTCD PCTEST PARAM PCSPEC "},
    {NAME_DOUBTFUL, MEANING_DVID, " MATRIX SPECIMEN COMPOUND "},
    {NAME_RECORD, MEANING_CENS, " CENS CENSORED CENSORING BLQ BQL BLOQ BLQFN BLQFL "},
    {NAME_RECORD, MEANING_LLOQ, " LLOQ ALLOQ LOQ PCLLOQ "},
    {NAME_CATEGORICAL, MEANING_ROUTE, " ROUTE EXROUTE ROUTEN ROA IV ORAL "},
    {NAME_DOUBTFUL, MEANING_ROUTE, " ADM ADMID INPUT "},
    {NAME_RECORD, MEANING_OCC, " PERIOD APERIOD OCC OCCASION "},
    {NAME_DOUBTFUL, MEANING_OCC, " PER PRD "},
    {NAME_EVENT, MEANING_NONE,
     " IPRED IPRE WRES CWRES CWRESI IWRES NPDE VISIT VISITNUM AVISIT AVISITN "},
    {NAME_RECORD, MEANING_NONE,
     " DOSEP PRED EPRED CPRED IRES IWRE NPD PCMT VISI AVALC ODV NTAD CTAD LDOS VISCODE "},
    {NAME_DOUBTFUL, MEANING_NONE,
     " C0 C1 C2 C3 RES CALL CONT L1 L2 DAY WEEK MONTH CYCLE LIMIT FLAG TYPE SEQ "},

    {NAME_CONTINUOUS, MEANING_AGE,
     " AGE AGEY AGEYR AGEYRS AGEBL AAGE BAGE BLAGE RIDAGEYR PATIENTAGE SUBJECTAGE BASELINEAGE "},
    {NAME_SIZE, MEANING_WEIGHT,
     " WT WGT BW BWT WEIGHT BODYWEIGHT WTKG WTBL WEIGHTBL BASELINEWEIGHT TBW BMXWT "},
    {NAME_SIZE, MEANING_HEIGHT, " HT HGT HEIGHT HTCM HTBL HEIGHTBL BMXHT "},
    {NAME_SIZE, MEANING_NONE, " BMI BMIBL BSA BSABL LBM LBW FFM IBW "},
    {NAME_SIZE, MEANING_CREATININE,
     " SCR CREAT CREATBL CREATININE SERUMCREATININE SECR CREA LBXSCR "},
    {NAME_SIZE, MEANING_ALBUMIN, " ALB ALBUMIN ALBBL LBXSAL "},
    {NAME_CONTINUOUS, MEANING_PMA, " PMA "},
    {NAME_CONTINUOUS, MEANING_GA, " GA "},
    {NAME_CONTINUOUS, MEANING_ALT, " ALT ALTBL ALAT SGPT LBXSATSI "},
    {NAME_CONTINUOUS, MEANING_AST, " AST ASTBL ASAT SGOT LBXSASSI "},
    {NAME_CONTINUOUS, MEANING_ALP, " ALP ALKPHOS LBXSAPSI "},
    {NAME_CONTINUOUS, MEANING_BILIRUBIN, " TBIL TBILI TBILBL BILI BILIRUBIN LBXSTB "},
    {NAME_CONTINUOUS, MEANING_HAEMOGLOBIN, " HGB HB HEMOGLOBIN HAEMOGLOBIN LBXHGB "},
    {NAME_CONTINUOUS, MEANING_HAEMATOCRIT, " HCT HEMATOCRIT HAEMATOCRIT LBXHCT "},
    {NAME_CONTINUOUS, MEANING_NONE, " PNA CRCL CLCR CRCLBL GFR EGFR EGFRBL SBP DBP CRP "},
    {NAME_CATEGORICAL, MEANING_SEX, " SEX SEXN SEXF GENDER GEND MALE FEMALE RIAGENDR "},
    {NAME_CATEGORICAL, MEANING_NONE,
     " RACE RACEN ETHNIC ETHNICN ETHN ETHNICITY SITE CENTER CENTRE COUNTRY COUNTRYN REGION ARM ARMN"
     " TRT TRTN TREATMENT GROUP GRP COHORT FORM FORMN FOOD FED SMOK SMOKE SMOKER GENO GENOTYPE"
     " PHENOTYPE POP ECOG NYHA "},
    {NAME_UNKNOWN, MEANING_SURVEY_WEIGHT,
     " SAMPWT SAMPLEWT SAMPLEWEIGHT SAMPLINGWEIGHT SURVEYWT SURVEYWEIGHT SVYWT PWEIGHT FINALWT "
     "PERWT "},
    {NAME_UNKNOWN, MEANING_SURVEY_DESIGN,
     " PSU STRATA STRATUM CLUSTER SDMVPSU SDMVSTRA SDDSRVYR STSTR VARPSU VARSTR PSTRAT PPSU "},
    {NAME_TEXT, MEANING_NONE,
     " COMMENT COMMENTS NOTE NOTES REMARK REMARKS NAME INITIALS AGEU AVALU DOSEU UNIT UNITS "},
};

/* Where the start of a name, up to `end`, stands in a list of capitals; or NULL. */
static const char *find_name(const char *name, const char *end, const char *list)
{
    char padded[LONGEST + 2] = " ";
    size_t length = 1;
    for (; name < end && *name != '(' && *name != '[' && length < LONGEST; name++) {
        if (!ispunct((unsigned char)*name) && *name != ' ')
            padded[length++] = (char)toupper((unsigned char)*name);
    }
    padded[length] = ' ';
    return strstr(list, padded);
}

static Name look_up(const char *name, const char *end)
{
    const size_t ranks_per_row = 1000; /* no row is longer */
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const char *found = find_name(name, end, known[i].names);
        if (found)
            return (Name){known[i].kind, known[i].meaning,
                          i * ranks_per_row + (size_t)(found - known[i].names)};
    }
    return (Name){.rank = COUNT_OF(known) * ranks_per_row};
}

/* Such as h, or ng_mL, or ng.ml. as R rewrites a heading. */
static bool spells_unit(const char *text)
{
    char unit[LONGEST + 1] = "";
    size_t length = strcspn(text, "_. ");
    return length <= LONGEST && word_is_unit(memcpy(unit, text, length));
}

Name name_read(const char *name)
{
    const char *end = name + strlen(name);
    Name read = look_up(name, end);
    for (const char *cut = name; (cut = strpbrk(cut, "_. ")) && cut - name < LONGEST;) {
        Name stem = look_up(name, cut);
        cut += strspn(cut, "_. ");
        if (stem.kind >= NAME_TIME && stem.kind < NAME_CATEGORICAL && spells_unit(cut)) {
            stem.unit = cut;
            return stem;
        }
    }
    if (read.kind != NAME_UNKNOWN || read.meaning != MEANING_NONE)
        return read;
    if (strncasecmp(name, "ETA", 3) == 0 && isdigit((unsigned char)name[3]))
        read.kind = NAME_RECORD;
    else if (text_find(name, "BLQ") || text_find(name, "BQL") || text_find(name, "LOQ") ||
             text_mentions(name, " CENS CENSOR CENSORED LOD BLOD "))
        read = (Name){NAME_DOUBTFUL, MEANING_CENS, read.rank};
    else if (text_mentions(name, " ROUTE "))
        read.meaning = MEANING_ROUTE;
    else if (text_mentions(name, " AGE "))
        read.meaning = MEANING_AGE;
    else if (text_mentions(name, " INFUSION INF ") &&
             text_mentions(name, " LENGTH DURATION DUR TIME "))
        read = (Name){NAME_RECORD, MEANING_DUR, read.rank};
    else if (text_mentions(name, " CONC CONCENTRATION "))
        read.meaning = MEANING_DV;
    else if (text_mentions(name, " TIME ") && !text_mentions(name, " LAST PREVIOUS "))
        read.meaning = MEANING_TIME;
    return read;
}

bool word_is_total(const char *word)
{
    return !strpbrk(word, "0123456789") &&
           find_name(word, word + strlen(word),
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
           (strchr("Nn#<'", *word) &&
            word_is_in(word, " NA N/A NaN <NA> NULL " TEXT_NA
                             " #N/A #NULL! #DIV/0! #VALUE! #REF! #NAME? #NUM! #SPILL! #CALC! "));
}
