package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// declaration is a struct member, a parameter or a command's prototype.
type declaration struct {
	API      string `xml:"api,attr"`
	Values   string `xml:"values,attr"`
	Type     string `xml:"type"`
	Name     string `xml:"name"`
	SizeName string `xml:"enum"`
	Text     string `xml:",chardata"` // the C punctuation around the above
}

type typeEntry struct {
	API       string        `xml:"api,attr"`
	Category  string        `xml:"category,attr"`
	NameAttr  string        `xml:"name,attr"`
	Requires  string        `xml:"requires,attr"`
	Name      string        `xml:"name"`
	DefinedBy string        `xml:"type"`
	Members   []declaration `xml:"member"`
}

type constant struct {
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
	BitPos    string `xml:"bitpos,attr"`
	Offset    string `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Direction string `xml:"dir,attr"`
	Alias     string `xml:"alias,attr"`
	Enum      string `xml:"extends,attr"`
}

type command struct {
	API    string        `xml:"api,attr"`
	Proto  declaration   `xml:"proto"`
	Params []declaration `xml:"param"`
}

// registry is vk.xml, indexed by C name.
type registry struct {
	types     map[string]typeEntry
	commands  map[string]command
	constants map[string]constant
	enums     map[string][]string // an enum's original values, in order
}

// forVulkan tells entries of Vulkan from those of Vulkan SC, which shares the file.
func forVulkan(api string) bool {
	return api == "" || slices.Contains(strings.Split(api, ","), "vulkan")
}

func readRegistry(path string) (*registry, error) {
	type addition struct {
		Number    int        `xml:"number,attr"`
		Constants []constant `xml:"require>enum"`
	}
	var file struct {
		Types []typeEntry `xml:"types>type"`
		Enums []struct {
			Name      string     `xml:"name,attr"`
			Constants []constant `xml:"enum"`
		} `xml:"enums"`
		Commands   []command  `xml:"commands>command"`
		Promoted   []constant `xml:"feature>require>enum"`
		Extensions []addition `xml:"extensions>extension"`
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w (Debian's libvulkan-dev has it)", err)
	}
	if err := xml.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	r := &registry{map[string]typeEntry{}, map[string]command{}, map[string]constant{}, map[string][]string{}}
	foreign := func(d declaration) bool { return !forVulkan(d.API) }
	for _, t := range file.Types {
		if forVulkan(t.API) {
			t.Members = slices.DeleteFunc(t.Members, foreign)
			r.types[t.NameAttr+t.Name] = t
		}
	}
	for _, c := range file.Commands {
		if forVulkan(c.API) {
			c.Params = slices.DeleteFunc(c.Params, foreign)
			r.commands[c.Proto.Name] = c
		}
	}
	for _, enum := range file.Enums {
		for _, c := range enum.Constants {
			if c.Alias == "" {
				c.Enum = enum.Name
				r.constants[c.Name] = c
				r.enums[enum.Name] = append(r.enums[enum.Name], c.Name)
			}
		}
	}
	for _, added := range append(file.Extensions, addition{Constants: file.Promoted}) {
		for _, c := range added.Constants {
			if c.Extension == 0 {
				c.Extension = added.Number
			}
			if c.Enum != "" && c.Alias == "" {
				r.constants[c.Name] = c
			}
		}
	}
	return r, nil
}

// literal is the constant's value as Go source.
func (c constant) literal() string {
	switch {
	case c.BitPos != "":
		return "1 << " + c.BitPos
	case c.Offset != "":
		offset, _ := strconv.Atoi(c.Offset)
		return c.Direction + strconv.Itoa(1_000_000_000+1000*(c.Extension-1)+offset)
	}
	return c.Value
}

var literalLength = regexp.MustCompile(`\[(\d+)\]`)

// arrayLength is "" for a declaration that is no array.
func (r *registry) arrayLength(d declaration) string {
	if d.SizeName != "" {
		return r.constants[d.SizeName].Value
	}
	if match := literalLength.FindStringSubmatch(d.Text); match != nil {
		return match[1]
	}
	return ""
}
