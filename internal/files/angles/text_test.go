package angles

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestTextForms(t *testing.T) {
	want := []float64{-1.5, 0, 22.5, 90}
	for name, c := range map[string]struct {
		text string
		unit Unit
	}{
		"column":               {"-1.5\n0\n22.5\n90\n", Auto},
		"windows":              {"\ufeff-1.5\r\n0\r\n\r\n22.5 \r\n90", Auto},
		"old mac":              {"-1.5\r0\r22.5\r90\r", Auto},
		"commas":               {"-1.5,0,22.5,90,", Auto},
		"spaces":               {"  -1.5   0 22.5\u00a090", Auto},
		"tabs":                 {"-1.5\t0\t22.5\t90", Auto},
		"semicolons":           {"-1.5; 0; 22.5; 90", Auto},
		"exponents":            {"-1.5e+00\n0.0E0\n2.25E1\n+90.", Auto},
		"typeset minus":        {"−1.5\n0\n22.5\n90", Auto},
		"titles":               {"Scan 12, tilted 2 deg\nsize: 640 480\nshape: (4,)\n\nangle\n-----\n-1.5\n0\n22.5\n90", Auto},
		"comments":             {"# in degrees\n% more\n-1.5 # first\n0\n// rad\n22.5\n90", Degrees},
		"unit in header":       {"theta_rad\n-1.5\n0\n22.5\n90", Radians},
		"degree signs":         {"-1.5°\n0\n22.5 °\n90 deg", Degrees},
		"empty rows":           {",\n-1.5,\n,\n0,\n22.5,\n90,\n", Auto},
		"quoted":               {"\"angle\"\n\"-1.5\"\n\"0\"\n\"22.5\"\n\"90\"", Auto},
		"list":                 {"[-1.5, 0, 22.5, 90]", Auto},
		"nested":               {"[[-1.5],\n [0],\n [22.5],\n [90]]", Auto},
		"printed array":        {"[-1.5  0.   22.5\n 90. ]", Auto},
		"json":                 {"{\n \"angles_deg\": [\n  -1.5,\n  0,\n  22.5,\n  90\n ]\n}\n", Degrees},
		"decimal commas":       {"-1,5\n0\n22,5\n90", Auto},
		"fixed decimals":       {"Angle, degrees\n-1,50\n0,00\n22,50\n90,00", Degrees},
		"decimal comma row":    {"-1,5;0;22,5;90", Auto},
		"quoted decimals":      {"angle,n\n\"-1,5\",1\n0,1\n\"22,5\",1\n90,1", Auto},
		"index":                {"1 -1.5\n2 0\n3 22.5\n4 90", Auto},
		"index last":           {"-1.5,0\n0,1\n22.5,2\n90,3", Auto},
		"index and commas":     {"sep=;\nNr;Theta\n0;-1,5\n1;0\n2;22,5\n3;90", Auto},
		"row of units":         {"file,angle\n-,deg\na.tif,-1.5\nb.tif,0\nc.tif,22.5\nd.tif,90", Degrees},
		"pandas":               {",theta\n0,-1.5\n1,0\n2,22.5\n3,90", Auto},
		"named column":         {"file,Rotation angle (deg),note\na 1.tif,-1.5,\nb.tif,0,beam low\nc.tif,22.5,\nd.tif,90,", Degrees},
		"named column, spaced": {"# frame  angle [rad]  time\n7 -1.5 3\n9 0 2\n8 22.5 1\n1 90 0", Radians},
	} {
		list, err := parseText(c.text, Selection{})
		if err != nil || !slices.Equal(list.Values, want) || list.Unit != c.unit {
			t.Errorf("%s: got %v, %v; want %v in %v", name, list, err, want, c.unit)
		}
	}
}

func TestWholeNumbersWithCommas(t *testing.T) {
	for _, text := range []string{"0,45,90", "0, 45, 90", "[0,45,90]", "index,angle\n0,0\n1,45\n2,90"} {
		if list, err := parseText(text, Selection{}); err != nil || !slices.Equal(list.Values, []float64{0, 45, 90}) {
			t.Errorf("%q: got %v, %v", text, list, err)
		}
	}
}

func TestTextRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"angles\n":                       "no angles",
		"[]":                             "no angles",
		"0\x001\x00":                     "UTF-8",
		"0\n1\nnan":                      `line 3: the angle is "nan"`,
		"NaN\n1\n2":                      `line 1: the angle is "NaN"`,
		"0\n1e999":                       "must be finite",
		"0\n1x\n2":                       `line 2: "1x" is not a plain number`,
		"0\n0x10":                        `line 2: "0x10" is not a plain number`,
		"0\n#N/A\n2":                     `line 2: "#N/A" is not a plain number`,
		"0\n-\n2":                        `line 2: "-" is not a plain number`,
		"0\n1\nabout 2":                  `line 3: it has 2 values`,
		"angle\n(1.5)\n0":                `line 2: "(1.5)" is not a plain number`,
		"i,angle\n0,1\n1,2\nTotal,3":     `line 4: "Total" is a summary`,
		"file,angle\na.tif,n/a\nb.tif,1": `line 2: "n/a" is not a plain number`,
		"0,,2":                           "line 1: an angle is missing",
		"i,angle\n0,0.5\n1,\n2,1.5":      "line 3: an angle is missing",
		"0,0.5\n1,\n2,1.5":               "not clear which column",
		"[0 1 ... 179]":                  `"..." is not a plain number`,
		"0°\n1 rad":                      "use one unit",
		"0,0\n1,2\n2,4":                  `line 2: "1,2" could be one angle with a decimal comma or two`,
		"0,90":                           `line 1: "0,90" could be`,
		"0.5\n1,5\n2.5":                  "line 2: it has 2 values",
		"0\n720\n1,080":                  "decimals or thousands",
		"0 1.0\n1 1.0\n2 1.0":            "not clear which column",
		"5 0.1 7\n3 0.2 7":               "not clear which column",
		"Angle list\n0 0.5\n1 1.5":       "not clear which column",
		"i,angle\n0,0.5\n1,1,5\n2,2.5":   "line 3: it has 3 values",
		"index\n0\n1\n2":                 "not clear which column",
		"index,time\n0,0.5\n1,1.5":       "not clear which column",
		"i,temperature (°C),position\n0,25,0\n1,26,5": "not clear which column",
		"theta,omega\n0.5,1\n1.5,2":                   "not clear which column",
	} {
		if list, err := parseText(text, Selection{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want an error with %q", text, list, err, want)
		}
	}
}

func TestOnlyAPlainDeclarationGivesTheUnit(t *testing.T) {
	const small, large = "\n0\n1.5\n3", "\n0\n60.5\n121"
	for text, want := range map[string]Unit{ // Auto: the unit is asked for
		"# Scan 12, in degrees" + small:             Degrees,
		"# units: deg" + small:                      Degrees,
		"% All angles are given in degrees" + small: Degrees,
		"# theta [rad]" + large:                     Radians,
		"Position (°)" + small:                      Degrees,
		"RotationDeg" + small:                       Degrees,
		"angle (mrad)" + large:                      Milliradians,
		"i,angle\n,mrad\n0,0\n1,60.5":               Milliradians,

		"# Bio-Rad detector" + large:              Degrees,
		"Bio-Rad detector" + large:                Degrees,
		"# dose: 5 rad" + large:                   Degrees,
		"# theta, converted from degrees" + small: Radians,
		"# sample at 25 °C, tilted 2°" + small:    Radians,
		"# measured in degrees" + large:           Degrees,
		"t (°C),angle\n25.5,0\n25.5,3":            Radians,

		"# stage tilt in degrees" + small:    Auto,
		"# in degrees\n# in radians" + large: Auto,
		"angle (arcmin)" + large:             Auto,
		"# angles in turns" + small:          Auto,
		"time (s)" + large:                   Auto,
	} {
		list, err := parseText(text, Selection{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if r, err := list.Resolve(Auto); r.Unit != want || errors.Is(err, ErrUnitNeeded) != (want == Auto) {
			t.Errorf("%q: got %v, %v; want %v", text, r.Unit, err, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("Scan\nindex;angle (deg)\n0;0,5\n1;1,5\n")
	f.Add("a = np.array([0., 1e1,\n 2]) # x")
	f.Fuzz(func(t *testing.T, text string) {
		list, err := parseText(text, Selection{})
		if err == nil && (len(list.Values) == 0 || slices.ContainsFunc(list.Values, func(v float64) bool { return !finite(v) })) {
			t.Errorf("accepted %v", list.Values)
		}
	})
}
