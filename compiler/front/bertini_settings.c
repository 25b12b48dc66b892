/* The CONFIG section of a Bertini file. */
#include "compiler/front/bertini.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 10000 };

/* These steer Bertini's own tracker or its output, and leave the roots as they are. */
static const char tuning[] =
    " MPType Precision AMPMaxPrec AMPSafetyDigits1 AMPSafetyDigits2 CoeffBound DegreeBound"
    " ODEPredictor TrackTolBeforeEG TrackTolDuringEG FinalTol MaxNewtonIts MaxStepSize"
    " MinStepSizeBeforeEG MinStepSizeDuringEG MaxNumberSteps StepsForIncrease StepFailFactor"
    " StepSuccessFactor PathTruncationThreshold EndgameNum EndgameBdry NbhdRadius SampleFactor"
    " NumSamplePoints MaxCycleNum MinCycleTrackBack MaxCycleTimeCutoff CycleTimeCutoff"
    " RatioTimeCutoff SecurityLevel SecurityMaxNorm MaxNorm MaxStepsBeforeNewton"
    " TargetTolMultiplier RatioTolerance RegenHigherDimTest RegenStartLevel UseDiagonal"
    " IntrinsicMultiplier NeedToDiff"
    " EndpointFiniteThreshold EndpointSameThreshold ImagThreshold CondNumThreshold SingValZeroTol"
    " FunctionTolerance UseRegeneration RegenRemoveInf RegenHigherDimCheck SliceTolBeforeEG"
    " SliceTolDuringEG SliceFinalTol ScreenOut OutputLevel PrintPathProgress PrintPathModulus"
    " DeleteTempFiles"
    /* These act only in a search for curves and surfaces, which TrackType would have to ask for. */
    " WitnessGenType MaxCodimension SpecificCodimension JunkRemovalTest MaxLDTDepth"
    " WitnessSupersetOnly MultOneOnly ReducedOnly ConstructWitnessSet MaxNumPtsForTrace"
    " MaxNumMonoLoops MaxNumBadMonoLoops MaxNumMonLinears MaxNumBadLoopsInMon ";

static const struct {
    const char *key, *meaning, *instead;
} other_runs[] = {
    {"TrackType", "a run other than for isolated roots",
     "remove it to find the isolated roots, with points on curves labelled nonisolated"},
    {"UserHomotopy", "a homotopy of the user's own",
     "declare the coefficients that vary as parameters, with 'ParameterHomotopy: 2'"},
    {"SharpenOnly", "sharpening the roots of an earlier run",
     "remove it, and set SharpenDigits or use --digits"},
};

static long whole_value(lowering *l, const syntax *setting, long least, long greatest) {
    const char *end;
    double value = lower_read_double(setting->first->text, &end);
    if (*end || !(value >= (double)least && value <= (double)greatest) ||
        value != (double)(long)value)
        lower_fail(l, setting->first, "%s must be an integer from %ld to %ld", setting->text, least,
                   greatest);
    return (long)value;
}

static bool is(const syntax *setting, const char *key) {
    return strcasecmp(setting->text, key) == 0;
}

static bool checked_kind_of_run(lowering *l, const syntax *setting) {
    for (size_t i = 0; i < sizeof other_runs / sizeof *other_runs; i++) {
        if (!is(setting, other_runs[i].key))
            continue;
        long value = whole_value(l, setting, -100, 100);
        if (value != 0)
            lower_fail(l, setting, "%s: %ld asks for %s, which is not supported; %s",
                       other_runs[i].key, value, other_runs[i].meaning, other_runs[i].instead);
        return true;
    }
    return false;
}

static void warn_unknown(lowering *l, const syntax *setting) {
    suggestion near = {.written = setting->text};
    for (size_t i = 0; i < sizeof other_runs / sizeof *other_runs; i++)
        suggestion_offer(&near, other_runs[i].key);
    suggestion_offer(&near, "ParameterHomotopy");
    suggestion_offer(&near, "SharpenDigits");
    suggestion_offer(&near, "RandomSeed");
    lower_warn(l, setting, "the setting %.100s is not known, and is passed over%s", setting->text,
               near.best ? arena_format(l->arena, "; did you mean %s?", near.best) : "");
}

bertini_settings bertini_read_settings(lowering *l, const syntax *file) {
    bertini_settings result = {0};
    text tuned = {.arena = l->arena};
    const syntax *first_tuned = NULL;
    SYNTAX_CHILDREN (s, file) {
        if (s->kind != SYNTAX_SETTING || checked_kind_of_run(l, s))
            continue;
        lower_spend(l, s, 20);
        if (is(s, "ParameterHomotopy")) {
            result.parameter_homotopy = whole_value(l, s, 0, 2);
            result.stage = s;
        } else if (is(s, "SharpenDigits")) {
            l->model->digits = (int)whole_value(l, s, 0, MOST_DIGITS);
        } else if (is(s, "RandomSeed")) {
            result.seed = whole_value(l, s, 0, UINT32_MAX);
        } else if (strcasestr(tuning, arena_format(l->arena, " %s ", s->text))) {
            text_print(&tuned, "%s%s", first_tuned ? ", " : "", s->text);
            first_tuned = first_tuned ? first_tuned : s;
        } else {
            warn_unknown(l, s);
        }
    }
    if (first_tuned)
        lower_warn(l, first_tuned, "passed over, as tuning of Bertini's own tracker: %s",
                   tuned.data);
    return result;
}
